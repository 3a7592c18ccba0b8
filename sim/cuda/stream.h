#ifndef OMPRR_SIM_CUDA_STREAM_H_
#define OMPRR_SIM_CUDA_STREAM_H_

#include <cstdint>
#include <deque>
#include <functional>
#include <memory>
#include <vector>

namespace omprr::sim::cuda {

class Context;

// A queue of work, none of which is done until something waits for it. A caller
// that forgets to wait therefore always sees stale data, not only sometimes.
class Stream : public std::enable_shared_from_this<Stream> {
 public:
  // The moment when the first `count` pieces of a stream's work are done.
  struct Point {
    bool reached() const { return stream->done_ >= count; }
    void Reach() const;

    std::shared_ptr<Stream> stream;
    uint64_t count = 0;
  };

  Stream(Context& context, bool blocking)
      : context_(context), blocking_(blocking) {}

  Context& context() const { return context_; }
  // Whether it is ordered with the null stream.
  bool blocking() const { return blocking_; }

  // Work is dropped, not done, once the context has a fault.
  void Enqueue(std::function<void()> work, std::vector<Point> after);
  Point End() { return {shared_from_this(), done_ + queue_.size()}; }

  // For polling. Unfinished work is reported once, and done on the next call.
  bool Poll(const Point& point);

  // The end of the last queued copy to pageable host memory.
  uint64_t last_pageable_write = 0;

 private:
  struct Work {
    std::function<void()> run;
    std::vector<Point> after;
  };

  Context& context_;
  bool blocking_;
  std::deque<Work> queue_;
  uint64_t done_ = 0;
  uint64_t polled_ = 0;
};

}  // namespace omprr::sim::cuda

#endif  // OMPRR_SIM_CUDA_STREAM_H_
