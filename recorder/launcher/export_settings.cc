#include "recorder/launcher/export_settings.h"

#include <cstdlib>

#include "absl/strings/str_cat.h"
#include "base/file.h"
#include "base/status_macros.h"
#include "formats/capture/history_reader.h"
#include "recorder/settings.h"

namespace omprr {

absl::Status ExportSettings(const RecordArguments& arguments) {
  const auto pass = [](const char* flag, const char* variable,
                       const std::optional<std::string>& value, auto parse) {
    if (!value.has_value()) return absl::OkStatus();
    setenv(variable, value->c_str(), 1);
    return WithContext(flag, parse(*value).status());
  };
  RETURN_IF_ERROR(pass("--device", "OMPRR_DEVICE", arguments.device,
                       DeviceSelector::ParseForRecording));
  RETURN_IF_ERROR(
      pass("--kernel", "OMPRR_KERNEL", arguments.kernel, KernelFilter::Parse));
  RETURN_IF_ERROR(
      pass("--launches", "OMPRR_LAUNCHES", arguments.launches,
           [](const auto& text) { return NumberSet::Parse(text, 1); }));
  RETURN_IF_ERROR(
      pass("--ranks", "OMPRR_RANKS", arguments.ranks,
           [](const auto& text) { return NumberSet::Parse(text, 0); }));
  RETURN_IF_ERROR(pass("--host-memory", "OMPRR_HOST_MEMORY",
                       arguments.host_memory, ParseHostMemory));
  if (arguments.simulate) setenv(kSimulateVariable, "1", 1);
  // libomptarget would choose the CPU, and nothing would be simulated.
  if (arguments.simulate && std::getenv("OMP_DEFAULT_DEVICE") == nullptr) {
    setenv("OMPRR_DEVICE", "*:gpu;host", /*replace=*/0);
  }
  if (arguments.hashes) setenv("OMPRR_HASHES", "1", 1);
  if (arguments.progress) setenv("OMPRR_PROGRESS", "5", /*replace=*/0);
  if (arguments.sanitize) setenv("OMPRR_SANITIZE", "1", 1);
  if (arguments.all_memory) setenv("OMPRR_ALL_MEMORY", "1", 1);
  for (const std::string& word : arguments.command) {
    if (IsSameFile(arguments.output, word) && !HistoryReader::Open(word).ok()) {
      return absl::InvalidArgumentError(
          absl::StrCat(arguments.output,
                       ": the capture would replace part of the command; "
                       "choose another name"));
    }
  }
  setenv("OMPRR_RECORD", AbsoluteOutputPattern(arguments.output).c_str(), 1);
  return absl::OkStatus();
}

}  // namespace omprr
