#ifndef OMPRR_REPLAYER_RUN_THREAD_COUNT_H_
#define OMPRR_REPLAYER_RUN_THREAD_COUNT_H_

// Finds out how many teams and threads a CPU kernel really gets. A clause in
// its code, or a limit of libomp's, can overrule what a replay asks for.

#include "formats/capture/capture.pb.h"

namespace omprr {

// Call it before this process first uses libomp. The first `enclosing_regions`
// parallel regions are the replay's own.
void StartCountingThreads(int enclosing_regions);

// The largest league, as `blocks`, and the largest team.
pb::Geometry CountedThreads();

}  // namespace omprr

#endif  // OMPRR_REPLAYER_RUN_THREAD_COUNT_H_
