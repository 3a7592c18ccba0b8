#include "replayer/explain/causes/bench.h"

#include <algorithm>
#include <bit>

#include "runtime/backends.h"

namespace omprr {
namespace {

// 128 MiB. Memory must not grow with the number of operations.
constexpr uint64_t kMostEntries = 1 << 23;
constexpr uint64_t kGrowth = 16;

}  // namespace

Bench::Bench(Side& first, Side& second, const std::vector<Pair>& lines)
    : sides_({&first, &second}),
      pairs_(PairSites(first.listing(), second.listing(), lines)) {}

const pb::Site& Bench::site(int pair) const {
  const bool prefers_first =
      IsCpu(side(0).device().backend()) && !IsCpu(side(1).device().backend());
  const int from =
      IndexOn(1, pair) < 0 || (prefers_first && IndexOn(0, pair) >= 0) ? 0 : 1;
  return side(from).listing().sites(IndexOn(from, pair));
}

bool Bench::HasFastForm(int pair) const {
  return std::ranges::any_of(std::array{0, 1}, [&](int index) {
    return IndexOn(index, pair) >= 0 &&
           side(index).listing().sites(IndexOn(index, pair)).is_fast_form();
  });
}

const TraceRow& Bench::Row(const Outcome& outcome, int side, int pair) const {
  static constexpr TraceRow kNone = {};
  const std::vector<TraceRow>& rows = outcome[side].trace.rows;
  return IndexOn(side, pair) < 0 || rows.empty() ? kNone
                                                 : rows[IndexOn(side, pair)];
}

Treatment Bench::Untreated() const {
  return {std::vector<uint8_t>(size()), std::vector<double>(size())};
}

Experiment Bench::ExperimentFor(int index, const Treatment& treatment) const {
  Experiment experiment = side(index).Idle();
  experiment.is_serial = treatment.is_serial;
  experiment.schedule = index == 1 ? schedule_ : 0;
  if (treatment.relaxed.has_value())
    experiment.relaxed = (*treatment.relaxed)[index];
  for (int pair = 0; pair < size(); ++pair) {
    const int site = IndexOn(index, pair);
    if (site < 0) continue;
    const uint8_t mode = treatment.modes[pair];
    experiment.trace.modes[site] = index == 1 && (mode & kModeLead) != 0
                                       ? mode ^ kModeLead ^ kModeFollow
                                       : mode;
    experiment.trace.rounders[site] = treatment.rounders[pair];
  }
  return experiment;
}

Observation Bench::RunOne(int index, const Treatment& treatment,
                          const Outcome& led) {
  Experiment experiment = ExperimentFor(index, treatment);
  if (index == 1) {
    experiment.trace.table = led[0].trace.table;
  } else {
    for (uint8_t& mode : experiment.trace.modes) mode &= ~kModeLead;
  }
  return side(index).Run(experiment);
}

Bench::Outcome Bench::Run(const Treatment& treatment) {
  Outcome outcome;
  Experiment experiment = ExperimentFor(0, treatment);
  const bool leads = std::ranges::any_of(
      treatment.modes, [](uint8_t mode) { return (mode & kModeLead) != 0; });
  for (;; ExpectEntries(entries_ * kGrowth)) {
    experiment.trace.entries = leads ? entries_ : 0;
    outcome[0] = side(0).Run(experiment);
    if (!outcome[0].trace.table_overflowed || entries_ == kMostEntries) break;
  }
  if (outcome[0].is_clean()) outcome[1] = RunOne(1, treatment, outcome);
  return outcome;
}

void Bench::ExpectEntries(uint64_t count) {
  entries_ =
      std::max(entries_, std::bit_ceil(std::min(count, kMostEntries / 2)) * 2);
}

bool IsClean(const Bench::Outcome& outcome) {
  return std::ranges::all_of(outcome, &Observation::is_clean);
}

}  // namespace omprr
