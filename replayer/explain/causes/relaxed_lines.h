#ifndef OMPRR_REPLAYER_EXPLAIN_CAUSES_RELAXED_LINES_H_
#define OMPRR_REPLAYER_EXPLAIN_CAUSES_RELAXED_LINES_H_

#include <vector>

#include "replayer/explain/causes/bench.h"
#include "replayer/report/report.pb.h"

namespace omprr {

// Finds the fewest lines that must be compiled without fast maths, or without
// contraction across statements, for the two sides to agree. They do agree
// under `treatment` with all lines so compiled. `lines` is as for PairSites.
// Then also finds the operations that the compiler combines
// without such leave. Returns whether it found any.
bool FindRelaxedLines(Bench& bench, Treatment treatment,
                      const std::vector<Pair>& lines,
                      pb::Explanation& explanation);

}  // namespace omprr

#endif  // OMPRR_REPLAYER_EXPLAIN_CAUSES_RELAXED_LINES_H_
