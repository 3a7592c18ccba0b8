#ifndef OMPRR_REPLAYER_EXPLAIN_CAUSES_ROUNDING_RUNS_H_
#define OMPRR_REPLAYER_EXPLAIN_CAUSES_ROUNDING_RUNS_H_

#include <vector>

#include "replayer/explain/causes/traced_side.h"
#include "replayer/report/report.pb.h"

namespace omprr {

// Adds to the explanation, which has its causes, whether each variable differs
// only within rounding. `recorded` is the side that the differences are from.
// A variable can have several differences.
void MeasureRounding(TracedSide& recorded,
                     const std::vector<pb::Difference>& differences,
                     pb::Explanation& explanation);

}  // namespace omprr

#endif  // OMPRR_REPLAYER_EXPLAIN_CAUSES_ROUNDING_RUNS_H_
