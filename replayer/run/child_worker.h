#ifndef OMPRR_REPLAYER_RUN_CHILD_WORKER_H_
#define OMPRR_REPLAYER_RUN_CHILD_WORKER_H_

#include <memory>

#include "replayer/run/worker.h"

namespace omprr {

// Uses child processes, so that a fault or a hang costs one launch. `capture`
// is the open file, and they print to `output`.
std::unique_ptr<Worker> NewChildWorker(pb::Order::Setup setup, int capture,
                                       int output = STDERR_FILENO);

// Starts a child for one order, and returns its answer.
absl::StatusOr<pb::Event> AskChild(const pb::Order::Setup& setup,
                                   const pb::Order& order);

}  // namespace omprr

#endif  // OMPRR_REPLAYER_RUN_CHILD_WORKER_H_
