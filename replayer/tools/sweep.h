#ifndef OMPRR_REPLAYER_TOOLS_SWEEP_H_
#define OMPRR_REPLAYER_TOOLS_SWEEP_H_

// Which numbers of teams and threads are worth trying.

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"

namespace omprr {

inline constexpr size_t kMostConfigurations = 4096;

// A clause's value. Absent leaves the clause as it was recorded.
using ClauseValue = std::optional<int>;

struct Configuration {
  ClauseValue teams;
  ClauseValue threads;

  bool is_as_recorded() const { return !teams && !threads; }
  // "num_teams(4) thread_limit(64)"
  std::string Clauses() const;
  bool operator==(const Configuration&) const = default;
};

// Takes a list such as "1-4,64,recorded".
absl::StatusOr<std::vector<ClauseValue>> ParseClauseValues(
    std::string_view list);

// What a device and a kernel allow.
struct SweepLimits {
  // The CPU's processors, or a GPU's compute units.
  int units = 1;
  // 0 on the CPU.
  int warp_size = 0;
  // In a GPU's block.
  int least_threads = 1;
  int most_threads = 1;
  uint64_t trip_count = 0;  // 0 if it is unknown.
  bool can_vary_teams = true;
  bool can_vary_threads = true;

  bool is_gpu() const { return warp_size > 0; }
};

// Each pair once, without the recorded configuration. An empty list stands for
// values that suit the limits.
absl::StatusOr<std::vector<Configuration>> PlanSweep(
    const SweepLimits& limits, const std::vector<ClauseValue>& teams,
    const std::vector<ClauseValue>& threads);

}  // namespace omprr

#endif  // OMPRR_REPLAYER_TOOLS_SWEEP_H_
