#include "replayer/tools/sweep.h"

#include <algorithm>
#include <climits>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"

namespace omprr {
namespace {

using Values = std::vector<ClauseValue>;

// More blocks than a compute unit can hold at once, on any GPU so far.
constexpr int64_t kMostTeamsPerUnit = 32;

absl::Status TooMany() {
  return absl::InvalidArgumentError(absl::StrCat("that makes more than ",
                                                 kMostConfigurations,
                                                 " configurations; try fewer"));
}

std::optional<int> ParseCount(std::string_view text) {
  int count = 0;
  if (text.find_first_not_of("0123456789") != std::string_view::npos ||
      text.starts_with('0') || !absl::SimpleAtoi(text, &count)) {
    return std::nullopt;
  }
  return count;
}

// From `first`, doubling, and ending with `last`.
Values Doublings(int64_t first, int64_t last) {
  last = std::clamp<int64_t>(last, 1, INT_MAX);
  Values values;
  for (int64_t value = std::max<int64_t>(first, 1); value < last; value *= 2)
    values.emplace_back(value);
  values.emplace_back(last);
  return values;
}

Values DefaultThreads(const SweepLimits& limits, ClauseValue teams) {
  if (!limits.can_vary_threads) return {std::nullopt};
  return limits.is_gpu() ? Doublings(limits.least_threads, limits.most_threads)
                         : Doublings(1, limits.units / teams.value_or(1));
}

Values DefaultTeams(const SweepLimits& limits, ClauseValue threads) {
  if (!limits.can_vary_teams) return {std::nullopt};
  if (!limits.is_gpu()) return Doublings(1, limits.units / threads.value_or(1));
  int64_t most = kMostTeamsPerUnit * limits.units;
  if (limits.trip_count > 0) {
    // Teams beyond these would have no iterations.
    most = std::min<uint64_t>(
        most, (limits.trip_count - 1) / threads.value_or(1) + 1);
  }
  Values values = Doublings(limits.units, most);
  // The runtime's own choice depends on the threads, so it is worth a try too.
  values.insert(values.begin(), std::nullopt);
  return values;
}

}  // namespace

std::string Configuration::Clauses() const {
  return absl::StrCat(
      teams ? absl::StrCat("num_teams(", *teams, ")") : "",
      teams && threads ? " " : "",
      threads ? absl::StrCat("thread_limit(", *threads, ")") : "");
}

absl::StatusOr<Values> ParseClauseValues(std::string_view list) {
  Values values;
  for (const std::string_view item : absl::StrSplit(list, ',')) {
    if (values.size() == kMostConfigurations) return TooMany();
    if (item == "recorded") {
      values.emplace_back();
      continue;
    }
    const size_t dash = item.find('-');
    const std::optional<int> first = ParseCount(item.substr(0, dash));
    const std::optional<int> last =
        dash == item.npos ? first : ParseCount(item.substr(dash + 1));
    if (!first || !last || *last < *first) {
      return absl::InvalidArgumentError(
          absl::StrCat("'", item,
                       "' is not a positive number, a range or `recorded`; "
                       "write a list such as 1-4,64,recorded"));
    }
    if (values.size() + (*last - *first) >= kMostConfigurations)
      return TooMany();
    for (int64_t value = *first; value <= *last; ++value)
      values.emplace_back(value);
  }
  return values;
}

absl::StatusOr<std::vector<Configuration>> PlanSweep(const SweepLimits& limits,
                                                     const Values& teams,
                                                     const Values& threads) {
  std::vector<Configuration> sweep;
  const auto add = [&](const Configuration& configuration) {
    if (!configuration.is_as_recorded() &&
        std::ranges::find(sweep, configuration) == sweep.end()) {
      sweep.push_back(configuration);
    }
    return sweep.size() <= kMostConfigurations;
  };
  if (teams.empty()) {
    for (const ClauseValue width :
         threads.empty() ? DefaultThreads(limits, std::nullopt) : threads) {
      for (const ClauseValue count : DefaultTeams(limits, width)) {
        if (!add({count, width})) return TooMany();
      }
    }
  }
  for (const ClauseValue count : teams) {
    for (const ClauseValue width :
         threads.empty() ? DefaultThreads(limits, count) : threads) {
      if (!add({count, width})) return TooMany();
    }
  }
  return sweep;
}

}  // namespace omprr
