#ifndef OMPRR_REPLAYER_EXPLAIN_CAUSES_CONTROL_FLOW_H_
#define OMPRR_REPLAYER_EXPLAIN_CAUSES_CONTROL_FLOW_H_

#include "replayer/explain/causes/bench.h"
#include "replayer/report/report.pb.h"

namespace omprr {

// Names the first comparison that comes out otherwise on the two sides, if
// there is one. `survey` has the sums of an untreated run. `treatment` takes
// away the causes that were found, and `agrees` if that was enough.
void FindFirstBranch(Bench& bench, const Bench::Outcome& survey,
                     const Treatment& treatment, bool agrees,
                     pb::Explanation& explanation);

}  // namespace omprr

#endif  // OMPRR_REPLAYER_EXPLAIN_CAUSES_CONTROL_FLOW_H_
