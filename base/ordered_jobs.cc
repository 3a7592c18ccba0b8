#include "base/ordered_jobs.h"

#include <pthread.h>

#include <csignal>
#include <deque>

#include "base/quiet_thread.h"

namespace omprr {

absl::Status OrderedJobs::Run(size_t threads, absl::FunctionRef<void()> job) {
  // One slow item must not make the others pile up.
  constexpr size_t kMostWaitingPerThread = 16;
  most_ahead_ = threads * kMostWaitingPerThread;
  sigset_t blocked;
  pthread_sigmask(SIG_SETMASK, nullptr, &blocked);
  const auto run = [&] {
    // The processes that a job starts inherit its mask.
    pthread_sigmask(SIG_SETMASK, &blocked, nullptr);
    const std::lock_guard lock(mutex_);
    job();
  };
  {
    std::deque<QuietThread> helpers;
    while (helpers.size() + 1 < threads) helpers.emplace_back(run);
    run();
  }
  return status_;
}

void OrderedJobs::Work(absl::FunctionRef<Finish(size_t item)> start) {
  for (;;) {
    advanced_.wait(mutex_, [&] {
      return !status_.ok() || started_ - finished_ < most_ahead_;
    });
    if (!status_.ok() || started_ == count_) return;
    const size_t item = started_++;
    Finish finish = start(item);
    waiting_.emplace(item, std::move(finish));
    while (status_.ok() && waiting_.contains(finished_)) {
      status_ = waiting_.extract(finished_).mapped()();
      ++finished_;
    }
    advanced_.notify_all();
  }
}

}  // namespace omprr
