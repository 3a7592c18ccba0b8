#include "formats/write_queue.h"

#include <csignal>

namespace omprr {

bool WriteQueue::Start() {
  // The program's signals are not for this thread.
  sigset_t all;
  sigset_t original;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &original);
  draining_ = false;
  running_ = pthread_create(
                 &thread_, nullptr,
                 [](void* queue) -> void* {
                   static_cast<WriteQueue*>(queue)->Work();
                   return nullptr;
                 },
                 this) == 0;
  pthread_sigmask(SIG_SETMASK, &original, nullptr);
  return running_;
}

void WriteQueue::Work() {
  std::unique_lock lock(mutex_);
  for (;;) {
    changed_.wait(lock, [&] { return draining_ || written_ < pushed_; });
    if (written_ == pushed_) return;
    if (status_.ok()) {
      const Slot& slot = slots_[written_ % slots_.size()];
      lock.unlock();
      const absl::Status status = write_(slot.offset, slot.bytes);
      lock.lock();
      status_ = status;
    }
    ++written_;
    changed_.notify_one();
  }
}

absl::Status WriteQueue::Push(uint64_t offset, std::string& bytes) {
  if (!running_ && !Start()) {
    if (status_.ok()) status_ = write_(offset, bytes);
    return status_;
  }
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [&] { return pushed_ - written_ < slots_.size(); });
  Slot& slot = slots_[pushed_++ % slots_.size()];
  slot.offset = offset;
  slot.bytes.swap(bytes);
  changed_.notify_one();
  return status_;
}

absl::Status WriteQueue::Drain() {
  if (running_) {
    {
      const std::lock_guard lock(mutex_);
      draining_ = true;
      changed_.notify_one();
    }
    pthread_join(thread_, nullptr);
    running_ = false;
  }
  return status_;
}

}  // namespace omprr
