#ifndef OMPRR_REPLAYER_EXPLAIN_CAUSES_NON_FINITE_H_
#define OMPRR_REPLAYER_EXPLAIN_CAUSES_NON_FINITE_H_

#include "replayer/explain/causes/side.h"
#include "replayer/report/report.pb.h"

namespace omprr {

// Names the first operation that makes a NaN or an infinity which reaches the
// outputs, if any does.
void FindFirstNonFinite(Side& side, pb::Explanation& explanation);

}  // namespace omprr

#endif  // OMPRR_REPLAYER_EXPLAIN_CAUSES_NON_FINITE_H_
