#include "formats/storage/write_queue.h"

namespace omprr {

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
  if (!thread_.has_value()) thread_.emplace([this] { Work(); });
  if (!thread_->started()) {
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
  if (thread_.has_value()) {
    {
      const std::lock_guard lock(mutex_);
      draining_ = true;
      changed_.notify_one();
    }
    thread_.reset();
    draining_ = false;
  }
  return status_;
}

}  // namespace omprr
