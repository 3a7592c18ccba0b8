#ifndef OMPRR_BASE_ORDERED_JOBS_H_
#define OMPRR_BASE_ORDERED_JOBS_H_

#include <condition_variable>
#include <cstddef>
#include <functional>
#include <map>
#include <mutex>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"

namespace omprr {

// Works through numbered items on several threads, and finishes them in order.
// The threads take turns under one lock, so they can share anything. They
// overlap only where the work lets go of it, to wait for another process.
class OrderedJobs {
 public:
  using Finish = std::function<absl::Status()>;

  explicit OrderedJobs(size_t count) : count_(count) {}

  std::mutex& mutex() { return mutex_; }

  // Calls `job` on up to `threads` threads, this one among them, with the lock
  // held. Each must call Work. Returns the first error of a Finish.
  absl::Status Run(size_t threads, absl::FunctionRef<void()> job);

  // Takes items until there are none, or one has failed.
  void Work(absl::FunctionRef<Finish(size_t item)> start);

 private:
  const size_t count_;
  size_t most_ahead_ = 1;
  std::mutex mutex_;
  std::condition_variable_any advanced_;
  size_t started_ = 0;
  size_t finished_ = 0;
  std::map<size_t, Finish> waiting_;
  absl::Status status_;
};

}  // namespace omprr

#endif  // OMPRR_BASE_ORDERED_JOBS_H_
