#ifndef OMPRR_REPLAYER_RUN_TRACE_BUFFER_H_
#define OMPRR_REPLAYER_RUN_TRACE_BUFFER_H_

#include <memory>

#include "absl/status/statusor.h"
#include "replayer/run/staged_launch.h"

namespace omprr {

// Gives a traced kernel its modes and its memory. Null if it is not traced.
absl::StatusOr<std::unique_ptr<Buffer>> PrepareTrace(
    const StagedLaunch& launch);

}  // namespace omprr

#endif  // OMPRR_REPLAYER_RUN_TRACE_BUFFER_H_
