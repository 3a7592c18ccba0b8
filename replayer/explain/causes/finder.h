#ifndef OMPRR_REPLAYER_EXPLAIN_CAUSES_FINDER_H_
#define OMPRR_REPLAYER_EXPLAIN_CAUSES_FINDER_H_

#include "replayer/explain/causes/side.h"
#include "replayer/report/report.pb.h"

namespace omprr {

struct FinderOptions {
  // The sides are two builds on one device, and not one build on two.
  bool compares_builds = false;
  // A side disagrees with itself, so its geometry cannot be the cause.
  bool is_nondeterministic = false;
};

// Adds the causes of the difference between two sides' untraced outputs.
// Returns whether taking them away made the outputs the same.
bool FindCauses(Side& first, Side& second, const FinderOptions& options,
                pb::Explanation& explanation);

}  // namespace omprr

#endif  // OMPRR_REPLAYER_EXPLAIN_CAUSES_FINDER_H_
