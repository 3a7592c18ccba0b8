#include "recorder/intercept/gate.h"

#include "recorder/no_cancellation.h"

namespace omprr {

void Gate::Enter() {
  std::unique_lock lock(mutex_);
  const auto is_open = [&] {
    return taken_ ? overlapped_ : waiting_to_be_alone_ == 0;
  };
  while (!is_open()) {
    const NoCancellation no_cancellation;
    if (changed_.wait_for(lock, patience_, is_open) || !taken_) break;
    if (kernel_running_) {
      overlapped_ = true;
      changed_.notify_all();
    }
  }
  ++inside_;
}

void Gate::Leave() {
  const std::lock_guard lock(mutex_);
  if (--inside_ == 0 && waiting_to_be_alone_ > 0) changed_.notify_all();
}

bool Gate::EnterAlone() {
  const NoCancellation no_cancellation;
  std::unique_lock lock(mutex_);
  const auto is_empty = [&] { return !taken_ && inside_ == 0; };
  ++waiting_to_be_alone_;
  // Another launch's snapshot always ends, however long it takes.
  while (!changed_.wait_for(lock, patience_, is_empty) && taken_ &&
         !kernel_running_ && !overlapped_) {
  }
  --waiting_to_be_alone_;
  if (is_empty()) {
    taken_ = true;
    overlapped_ = false;
    return true;
  }
  // The caller will run uncaptured, and must not wait all over again.
  overlapped_ = taken_;
  changed_.notify_all();
  return false;
}

void Gate::KernelStarted() {
  const std::lock_guard lock(mutex_);
  kernel_running_ = true;
}

bool Gate::KernelFinished() {
  const std::lock_guard lock(mutex_);
  kernel_running_ = false;
  return !overlapped_;
}

void Gate::LeaveAlone() {
  const std::lock_guard lock(mutex_);
  taken_ = false;
  // It is still set if the thread was cancelled inside its kernel.
  kernel_running_ = false;
  changed_.notify_all();
}

}  // namespace omprr
