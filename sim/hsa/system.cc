#include "sim/hsa/system.h"

#include <chrono>
#include <cstdlib>
#include <vector>

#include "absl/strings/numbers.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_split.h"
#include "base/status_macros.h"
#include "sim/hsa/errors.h"

namespace omprr::sim::hsa {
namespace {

constexpr uint64_t kFirstAgentHandle = 0xa6e0'0000;

absl::Status ReadNumber(const char* name, int least, int most, int& value) {
  const char* text = std::getenv(name);
  if (text == nullptr || *text == '\0') return absl::OkStatus();
  return Require(
      absl::SimpleAtoi(text, &value) && value >= least && value <= most,
      absl::StrFormat("%s=%s: expected a number from %d to %d", name, text,
                      least, most));
}

absl::Status ReadTargetId(std::string_view text, System& system) {
  if (text.empty()) return absl::OkStatus();
  const std::vector<std::string_view> parts = absl::StrSplit(text, ':');
  bool valid = parts[0] == "gfx90a" || parts[0] == "gfx942";
  system.processor = parts[0];
  for (size_t i = 1; i < parts.size(); ++i) {
    const bool on = parts[i].ends_with('+');
    if (parts[i] == (on ? "xnack+" : "xnack-")) {
      system.xnack = on;
    } else if (parts[i] == (on ? "sramecc+" : "sramecc-")) {
      system.sramecc = on;
    } else {
      valid = false;
    }
  }
  return Require(
      valid, absl::StrCat("OMPRR_SIM_HSA_ARCH=", text,
                          ": expected gfx90a or gfx942 and any features, as "
                          "in gfx90a:sramecc-:xnack+"));
}

}  // namespace

uint64_t Timestamp() {
  using Ticks = std::chrono::duration<uint64_t, std::ratio<1, kTicksPerSecond>>;
  return std::chrono::duration_cast<Ticks>(
             std::chrono::steady_clock::now().time_since_epoch())
      .count();
}

absl::StatusOr<System> System::FromEnvironment() {
  System system;
  ASSIGN_OR_RETURN(system.settings, Settings::FromEnvironment("HSA"));
  const char* xnack = std::getenv("HSA_XNACK");
  system.xnack = xnack != nullptr && std::string_view(xnack) == "1";
  RETURN_IF_ERROR(ReadTargetId(system.settings.architecture, system));
  RETURN_IF_ERROR(ReadNumber("OMPRR_SIM_HSA_ROCM", 5, 6, system.rocm_version));
  RETURN_IF_ERROR(
      ReadNumber("OMPRR_SIM_HSA_COMPUTE_UNITS", 1, 1024, system.compute_units));
  return system;
}

hsa_agent_t System::HandleOf(int agent) { return {kFirstAgentHandle + agent}; }

absl::StatusOr<int> System::FindAgent(hsa_agent_t handle) const {
  const uint64_t agent = handle.handle - kFirstAgentHandle;
  if (agent == kCpuAgent ||
      agent < static_cast<uint64_t>(settings.device_count)) {
    return static_cast<int>(agent);
  }
  return Error(HSA_STATUS_ERROR_INVALID_AGENT,
               absl::StrFormat("%#x is not an agent", handle.handle));
}

absl::StatusOr<int> System::FindGpu(hsa_agent_t handle) const {
  ASSIGN_OR_RETURN(const int agent, FindAgent(handle));
  if (agent != kCpuAgent) return agent;
  return Error(HSA_STATUS_ERROR_INVALID_AGENT, "the agent must be a GPU");
}

std::string System::TargetId() const {
  return absl::StrFormat("%s:sramecc%c:xnack%c", processor, sramecc ? '+' : '-',
                         xnack ? '+' : '-');
}

}  // namespace omprr::sim::hsa
