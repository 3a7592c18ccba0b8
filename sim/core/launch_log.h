#ifndef OMPRR_SIM_CORE_LAUNCH_LOG_H_
#define OMPRR_SIM_CORE_LAUNCH_LOG_H_

#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <set>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "sim/core/device_memory.h"

namespace omprr::sim {

// The names of the approximate instructions that a launch ran.
using ApproximateInstructions = std::set<std::string, std::less<>>;

// A launch as the driver sees it.
struct LaunchDescription {
  struct Parameter {
    std::span<const std::byte> bytes;
    std::string name;  // Optional.
  };

  std::string backend;  // "cuda" or "hsa".
  int device = 0;
  std::string kernel;
  std::array<uint32_t, 3> grid = {};   // In blocks.
  std::array<uint32_t, 3> block = {};  // In threads.
  uint64_t shared_bytes = 0;           // As the launch asked for them.
  std::vector<Parameter> parameters;
  // The variables of the kernel's image. Small ones that the host has written
  // are logged.
  std::vector<const Symbol*> globals;
  // Further keys that only this vendor has.
  std::vector<std::pair<std::string, uint64_t>> extra;
};

// One line of the launch log, whose format docs/reference/simulator-cuda.md
// gives. Make it just before the kernel starts, since it shows memory as the
// kernel finds it.
class LaunchLogEntry {
 public:
  // Allocations and globals up to this size have their contents logged.
  static constexpr uint64_t kSmallSize = 128;

  // With an empty `path`, nothing is logged and nothing is computed.
  LaunchLogEntry(std::string path, const LaunchDescription& launch,
                 const DeviceMemory& memory);

  // Appends the line in one write, so that processes can share a log.
  absl::Status Finish(const ApproximateInstructions& approximate,
                      const absl::Status& outcome) const;

 private:
  std::string path_;
  std::string json_;
};

}  // namespace omprr::sim

#endif  // OMPRR_SIM_CORE_LAUNCH_LOG_H_
