#include "replayer/explain/causes/rounding_runs.h"

#include <algorithm>

#include "replayer/explain/causes/cause_text.h"
#include "replayer/explain/causes/rounding.h"
#include "runtime/backends.h"

namespace omprr {
namespace {

// Up, down, and at random. Random choices alone would understate the error of a
// sum of like terms, which is biased.
constexpr uint64_t kFewestRuns = 4;
constexpr uint64_t kMostRuns = 10;
// With fewer, rounding could be said to cover any mistake.
constexpr int kFewestDigitsToJudgeBy = 2;

RoundingSpread PerturbTraced(TracedSide& side,
                             const std::vector<pb::Difference>& differences) {
  RoundingSpread spread;
  Experiment experiment = side.Idle();
  for (int i = 0; i < side.listing().sites_size(); ++i) {
    const char result = side.listing().sites(i).types().back();
    if (result == 'f' || result == 'd')
      experiment.trace.modes[i] = kModePerturb;
  }
  for (uint64_t run = 1; run <= kMostRuns; ++run) {
    if (run > kFewestRuns &&
        std::ranges::none_of(differences,
                             [&](const pb::Difference& difference) {
                               return spread.IsNearMiss(difference);
                             }))
      break;
    experiment.trace.rounding = run;
    const Observation observation = side.Run(experiment);
    if (!observation.is_clean()) break;
    spread.Add(*observation.attempt.run);
  }
  return spread;
}

// A CPU has rounding modes of its own, which need no tracing.
RoundingSpread PerturbUntraced(const TracedSide& side) {
  constexpr uint32_t kDefaultMxcsr = 0x1f80;
  constexpr int kRoundingShift = 13;
  RoundingSpread spread;
  Rig rig = side.rig();
  pb::ThreadState& state = *rig.plan.message.mutable_thread_state();
  const uint32_t usual = (state.has_mxcsr() ? state.mxcsr() : kDefaultMxcsr) &
                         ~(3U << kRoundingShift);
  for (uint32_t mode = 1; mode <= 3 && IsCpu(side.device().backend()); ++mode) {
    state.set_mxcsr(usual | mode << kRoundingShift);
    if (const Attempt attempt = rig.Run(side.request()); attempt.is_clean())
      spread.Add(*attempt.run);
  }
  return spread;
}

bool IsRounding(const pb::Cause& cause) {
  switch (cause.kind()) {
    case pb::Cause::CONVERSION:
    case pb::Cause::GEOMETRY:
    case pb::Cause::CHANGED_CODE:
    case pb::Cause::UNKNOWN:
      return false;
    default:
      return true;
  }
}

}  // namespace

void MeasureRounding(TracedSide& recorded,
                     const std::vector<pb::Difference>& differences,
                     pb::Explanation& explanation) {
  const bool is_traced = recorded.CanTrace().ok();
  // Otherwise the spread would take in whatever else makes the side stray.
  const bool is_steady =
      SameValues(recorded.Untraced(), Attempt{.run = pb::Run()}) ||
      HasOrderCause(explanation);
  const bool has_numbers = std::ranges::any_of(
      differences, &pb::Difference::errors_by_magnitude_size);
  RoundingSpread spread;
  if (is_steady && has_numbers)
    spread = is_traced ? PerturbTraced(recorded, differences)
                       : PerturbUntraced(recorded);
  const bool has_only_rounding_causes =
      explanation.accounts_for_all() &&
      std::ranges::all_of(explanation.causes(), IsRounding);

  std::map<std::string, pb::Explanation::Variable> variables;
  for (const pb::Difference& difference : differences) {
    if (!difference.has_fingerprint()) continue;
    pb::Explanation::Variable now = spread.Describe(difference);
    const bool is_known =
        difference.has_type() &&
        (difference.other_count() > 0 ||
         (spread.runs() > 0 &&
          (!now.within_rounding() || has_only_rounding_causes ||
           !now.has_significant_digits() ||
           now.significant_digits() >= kFewestDigitsToJudgeBy)));
    if (!is_known) now.clear_within_rounding();
    if (spread.runs() == 0) now.clear_spread();
    now.set_scale(difference.scale());
    const auto [entry, is_new] =
        variables.try_emplace(difference.variable(), now);
    pb::Explanation::Variable& variable = entry->second;
    // What only a card might give is no verdict on what was seen. It just gets
    // no rule.
    if (!is_new && !now.within_rounding()) continue;
    pb::Evidence::Spread& needed = *variable.mutable_needed();
    needed.set_ulp(std::max(needed.ulp(), difference.max_ulp()));
    needed.set_absolute(
        std::max(needed.absolute(), difference.max_absolute_error()));
    needed.set_relative(
        std::max(needed.relative(), difference.max_relative_error()));
  }
  for (auto& [name, variable] : variables)
    *explanation.add_variables() = std::move(variable);

  const auto& all = explanation.variables();
  if (std::ranges::any_of(all, [](const auto& variable) {
        return variable.has_within_rounding() && !variable.within_rounding();
      })) {
    explanation.set_within_rounding(false);
  } else if (!all.empty() &&
             std::ranges::all_of(all,
                                 &pb::Explanation::Variable::within_rounding)) {
    explanation.set_within_rounding(true);
  }
}

}  // namespace omprr
