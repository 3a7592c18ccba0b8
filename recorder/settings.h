#ifndef OMPRR_RECORDER_SETTINGS_H_
#define OMPRR_RECORDER_SETTINGS_H_

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "runtime/device_selector.h"
#include "runtime/kernel_filter.h"
#include "runtime/survey/device_hashing.h"

namespace omprr {

// "all", "none", or numbers and ranges such as "1-3,100,500-".
class NumberSet {
 public:
  static absl::StatusOr<NumberSet> Parse(std::string_view text,
                                         uint64_t lowest);

  bool Contains(uint64_t number) const;

 private:
  std::vector<std::pair<uint64_t, uint64_t>> ranges_;
};

// Set by `record --simulate`, for the recorder alone.
inline constexpr char kSimulateVariable[] = "OMPRR_SIMULATING";

// When a capture holds the host's memory.
enum class HostMemory : uint8_t { kAuto, kAlways, kNever };
absl::StatusOr<HostMemory> ParseHostMemory(std::string_view text);

// The OMPRR_* variables, which `omprr record` sets from its flags.
struct RecorderSettings {
  // An error names the variable. An empty value counts as unset.
  static absl::StatusOr<RecorderSettings> FromEnvironment();

  std::string output;                    // OMPRR_RECORD, made absolute.
  KernelFilter kernels;                  // OMPRR_KERNEL
  NumberSet launches;                    // OMPRR_LAUNCHES
  NumberSet ranks;                       // OMPRR_RANKS
  std::optional<DeviceSelector> device;  // OMPRR_DEVICE
  bool all_memory = false;               // OMPRR_ALL_MEMORY
  HostMemory host_memory = {};           // OMPRR_HOST_MEMORY
  bool simulate = false;                 // kSimulateVariable
  bool hashes = false;                   // OMPRR_HASHES
  bool sanitize = false;                 // OMPRR_SANITIZE
  std::chrono::milliseconds patience{};  // OMPRR_PATIENCE
  DeviceHashing device_hashing = {};     // OMPRR_DEVICE_HASHING
  // 0 for never.
  std::chrono::nanoseconds progress{};  // OMPRR_PROGRESS
};

// Makes a relative name absolute, in case the program changes directory.
std::string AbsoluteOutputPattern(std::string_view pattern);

// This process's rank, if an MPI launcher started it.
std::optional<uint32_t> MpiRank();

}  // namespace omprr

#endif  // OMPRR_RECORDER_SETTINGS_H_
