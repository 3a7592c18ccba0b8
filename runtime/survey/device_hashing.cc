#include "runtime/survey/device_hashing.h"

#include <cstdlib>
#include <string>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"

namespace omprr {

absl::StatusOr<DeviceHashing> DeviceHashingFromEnvironment() {
  const char* text = std::getenv("OMPRR_DEVICE_HASHING");
  const std::string word = absl::AsciiStrToLower(
      absl::StripAsciiWhitespace(text == nullptr ? "" : text));
  if (word.empty() || word == "auto") return DeviceHashing::kAuto;
  if (word == "on") return DeviceHashing::kOn;
  if (word == "off") return DeviceHashing::kOff;
  return absl::InvalidArgumentError(absl::StrCat(
      "OMPRR_DEVICE_HASHING: cannot read '", text, "'; write auto, on or off"));
}

}  // namespace omprr
