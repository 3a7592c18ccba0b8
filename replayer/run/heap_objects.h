#ifndef OMPRR_REPLAYER_RUN_HEAP_OBJECTS_H_
#define OMPRR_REPLAYER_RUN_HEAP_OBJECTS_H_

#include "absl/status/status.h"
#include "replayer/run/staged_launch.h"

namespace omprr {

// Before the kernel runs, so that it may free the objects that it was given.
void AdoptHeapObjects(const StagedLaunch& launch);

// After it. An object that the recorded kernel allocated is bound to the one of
// the same size that the same pointer now leads to.
absl::Status BindNewObjects(const StagedLaunch& launch);

}  // namespace omprr

#endif  // OMPRR_REPLAYER_RUN_HEAP_OBJECTS_H_
