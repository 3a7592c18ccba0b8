#ifndef OMPRR_REPLAYER_COMPARE_RUNS_RUN_PAIR_H_
#define OMPRR_REPLAYER_COMPARE_RUNS_RUN_PAIR_H_

#include "replayer/compare/sides.h"

namespace omprr {

// Adds to the report one of its pairs, and the first launch of that pair that
// the policy does not allow.
void CompareRunPair(ComparedFile& first, ComparedFile& second, Policy& policy,
                    pb::Report& report, Tally& tally);

}  // namespace omprr

#endif  // OMPRR_REPLAYER_COMPARE_RUNS_RUN_PAIR_H_
