#ifndef OMPRR_REPLAYER_EXPLAIN_CAUSES_PAIRING_H_
#define OMPRR_REPLAYER_EXPLAIN_CAUSES_PAIRING_H_

// Says which lines and sites of two builds are the same ones.

#include <vector>

#include "replayer/explain/trace/job.pb.h"

namespace omprr {

// Indexes into two lists. One is -1 where that list has no counterpart.
struct Pair {
  bool is_whole() const { return first >= 0 && second >= 0; }
  bool operator==(const Pair&) const = default;

  int first = -1;
  int second = -1;
};

// For two builds for one target: the lines that compute the same, in order, and
// the others alone. A line that was edited is there once for each side.
std::vector<Pair> PairLines(const pb::Listing& first,
                            const pb::Listing& second);

// Every site is in one pair. `lines` is empty if both are of one build.
std::vector<Pair> PairSites(const pb::Listing& first, const pb::Listing& second,
                            const std::vector<Pair>& lines);

// The second listing's new and edited lines, and the first's that are gone.
std::vector<Pair> ChangedLines(const pb::Listing& first,
                               const pb::Listing& second,
                               const std::vector<Pair>& lines);

}  // namespace omprr

#endif  // OMPRR_REPLAYER_EXPLAIN_CAUSES_PAIRING_H_
