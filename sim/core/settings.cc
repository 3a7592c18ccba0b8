#include "sim/core/settings.h"

#include <cstdlib>
#include <limits>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "base/status_macros.h"

namespace omprr::sim {
namespace {

constexpr uint64_t kAnyNumber = std::numeric_limits<uint64_t>::max();

std::string Text(const std::string& name) {
  const char* value = std::getenv(name.c_str());
  return value == nullptr ? "" : value;
}

absl::StatusOr<uint64_t> Number(const std::string& name, uint64_t fallback,
                                uint64_t most) {
  const std::string text = Text(name);
  if (text.empty()) return fallback;
  uint64_t value = 0;
  if (absl::SimpleAtoi(text, &value) && value <= most) return value;
  return absl::InvalidArgumentError(
      absl::StrCat(name, "=", text, ": expected a number from 0 to ", most));
}

absl::StatusOr<uint64_t> Bytes(const std::string& name, uint64_t fallback) {
  const std::string text = Text(name);
  if (text.empty()) return fallback;
  std::string_view digits = text;
  int shift = 0;
  if (const size_t unit = std::string_view("KMG").find(text.back());
      unit != std::string_view::npos) {
    shift = 10 * (unit + 1);
    digits.remove_suffix(1);
  }
  uint64_t value = 0;
  if (absl::SimpleAtoi(digits, &value) && value <= kAnyNumber >> shift) {
    return value << shift;
  }
  return absl::InvalidArgumentError(
      absl::StrCat(name, "=", text, ": expected bytes, as in 4096 or 64M"));
}

}  // namespace

absl::StatusOr<Settings> Settings::FromEnvironment(std::string_view backend) {
  const std::string prefix = absl::StrCat("OMPRR_SIM_", backend);
  Settings settings;
  ASSIGN_OR_RETURN(settings.seed, Number("OMPRR_SIM_SEED", 0, kAnyNumber));
  ASSIGN_OR_RETURN(settings.refuse_addresses,
                   Number("OMPRR_SIM_REFUSE_ADDRESSES", 0, 1));
  ASSIGN_OR_RETURN(settings.is_unhelpful, Number("OMPRR_SIM_UNHELPFUL", 0, 1));
  settings.refuse_addresses |= settings.is_unhelpful;
  ASSIGN_OR_RETURN(settings.host_access,
                   Number("OMPRR_SIM_CUDA_HOST_ACCESS", 0, 1));
  ASSIGN_OR_RETURN(settings.eager_streams,
                   Number("OMPRR_SIM_EAGER_STREAMS", 0, 1));
  ASSIGN_OR_RETURN(settings.memory_limit,
                   Bytes("OMPRR_SIM_MEMORY_LIMIT", settings.memory_limit));
  ASSIGN_OR_RETURN(settings.device_count,
                   Number(prefix + "_DEVICES", 1, kMaxDevices));
  settings.log_path = Text("OMPRR_SIM_LOG");
  settings.traffic_path = Text("OMPRR_SIM_TRAFFIC");
  settings.failures = Text("OMPRR_SIM_FAIL");
  settings.architecture = Text(prefix + "_ARCH");
  return settings;
}

}  // namespace omprr::sim
