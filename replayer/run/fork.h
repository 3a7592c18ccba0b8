#ifndef OMPRR_REPLAYER_RUN_FORK_H_
#define OMPRR_REPLAYER_RUN_FORK_H_

#include "absl/functional/function_ref.h"

namespace omprr {

// Runs `work` in a copy of this process, and waits for it. If the copy dies or
// exits, this process ends in the same way. Returns false, having done nothing,
// if there can be no faithful copy.
bool RunInFork(absl::FunctionRef<void()> work);

}  // namespace omprr

#endif  // OMPRR_REPLAYER_RUN_FORK_H_
