#ifndef OMPRR_FORMATS_STORAGE_WRITE_QUEUE_H_
#define OMPRR_FORMATS_STORAGE_WRITE_QUEUE_H_

#include <array>
#include <condition_variable>
#include <cstdint>
#include <functional>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "base/quiet_thread.h"

namespace omprr {

// Writes buffers in order on a thread of its own, which lasts from the first
// Push to the next Drain. Nothing is written after a failure.
class WriteQueue {
 public:
  using Write = std::function<absl::Status(uint64_t offset, std::string_view)>;

  explicit WriteQueue(Write write) : write_(std::move(write)) {}
  WriteQueue(const WriteQueue&) = delete;
  ~WriteQueue() { Drain().IgnoreError(); }

  // Exchanges `bytes` for a used buffer, and waits if all are in the queue.
  // Both return the first failure so far.
  absl::Status Push(uint64_t offset, std::string& bytes);
  absl::Status Drain();

 private:
  struct Slot {
    uint64_t offset;
    std::string bytes;
  };

  void Work();

  const Write write_;
  std::optional<QuietThread> thread_;

  std::mutex mutex_;
  std::condition_variable changed_;
  std::array<Slot, 4> slots_;
  uint64_t pushed_ = 0;
  uint64_t written_ = 0;
  bool draining_ = false;
  absl::Status status_;
};

}  // namespace omprr

#endif  // OMPRR_FORMATS_STORAGE_WRITE_QUEUE_H_
