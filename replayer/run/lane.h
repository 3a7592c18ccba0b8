#ifndef OMPRR_REPLAYER_RUN_LANE_H_
#define OMPRR_REPLAYER_RUN_LANE_H_

#include <map>
#include <memory>
#include <mutex>
#include <shared_mutex>
#include <string>

#include "base/file.h"
#include "replayer/run/worker.h"

namespace omprr {

// The workers of one of several jobs. It belongs to the thread that makes it,
// which holds the jobs' lock except while one of these workers runs.
class Lane {
 public:
  // The lanes of one replay share both locks.
  Lane(std::mutex& lock, std::shared_mutex& processors);
  Lane(const Lane&) = delete;
  ~Lane();

  // This thread's, or null.
  static Lane* Current();

  // `capture` is the open file.
  Worker& WorkerFor(const pb::Order::Setup& setup, int capture);

  // What the workers have printed since the last call.
  std::string TakeOutput();

 private:
  std::mutex& lock_;
  std::shared_mutex& processors_;
  Descriptor output_;
  // By the device's label.
  std::map<std::string, std::unique_ptr<Worker>> workers_;
};

}  // namespace omprr

#endif  // OMPRR_REPLAYER_RUN_LANE_H_
