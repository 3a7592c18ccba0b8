#ifndef OMPRR_REPLAYER_EXPLAIN_CAUSES_BENCH_H_
#define OMPRR_REPLAYER_EXPLAIN_CAUSES_BENCH_H_

// Runs two sides alike, with some causes of difference taken away from both.

#include <array>
#include <optional>
#include <vector>

#include "replayer/explain/causes/pairing.h"
#include "replayer/explain/causes/side.h"

namespace omprr {

// What is done to both sides.
struct Treatment {
  // By pair of sites. With kModeLead, the second side takes the first's
  // results.
  std::vector<uint8_t> modes;
  std::vector<double> rounders;
  bool is_serial = false;
  // For each side, as in Experiment.
  std::optional<std::array<std::vector<pb::SourceLine>, 2>> relaxed;
};

class Bench {
 public:
  using Outcome = std::array<Observation, 2>;

  // `lines` is as for PairSites.
  Bench(Side& first, Side& second, const std::vector<Pair>& lines);

  Side& side(int index) const { return *sides_[index]; }
  int size() const { return pairs_.size(); }
  bool is_whole(int pair) const { return pairs_[pair].is_whole(); }
  // The CPU's, where it has one, since its lines are the most exact. For two
  // builds, the second's.
  const pb::Site& site(int pair) const;
  bool HasFastForm(int pair) const;
  // All zeros where the side has no such site.
  const TraceRow& Row(const Outcome& outcome, int side, int pair) const;

  Treatment Untreated() const;
  Outcome Run(const Treatment& treatment);
  // The second side takes its results from the table in `led`.
  Observation RunOne(int index, const Treatment& treatment, const Outcome& led);

  // So that the table need not grow run by run.
  void ExpectEntries(uint64_t count);
  void UseNextSchedule() { ++schedule_; }

 private:
  int IndexOn(int side, int pair) const {
    return side == 0 ? pairs_[pair].first : pairs_[pair].second;
  }
  Experiment ExperimentFor(int index, const Treatment& treatment) const;

  std::array<Side*, 2> sides_;
  std::vector<Pair> pairs_;
  uint64_t entries_ = 1 << 10;
  uint32_t schedule_ = 0;
};

bool IsClean(const Bench::Outcome& outcome);

}  // namespace omprr

#endif  // OMPRR_REPLAYER_EXPLAIN_CAUSES_BENCH_H_
