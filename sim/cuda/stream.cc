#include "sim/cuda/stream.h"

#include <algorithm>
#include <utility>

#include "sim/cuda/context.h"

namespace omprr::sim::cuda {

// Work only ever waits for earlier work, so this cannot come back to a piece
// that it has started.
void Stream::Point::Reach() const {
  while (!reached()) {
    const Work work = std::move(stream->queue_.front());
    for (const Point& point : work.after) point.Reach();
    if (work.run && stream->context_.Health().ok()) work.run();
    stream->queue_.pop_front();
    ++stream->done_;
  }
}

void Stream::Enqueue(std::function<void()> work, std::vector<Point> after) {
  queue_.push_back({std::move(work), std::move(after)});
}

bool Stream::Poll(const Point& point) {
  if (point.count <= polled_) point.Reach();
  polled_ = std::max(polled_, point.count);
  return point.reached();
}

}  // namespace omprr::sim::cuda
