#include "sim/cuda/context.h"

#include <utility>

#include "sim/cuda/errors.h"

namespace omprr::sim::cuda {

Context::Context(DeviceMemory& memory, int device, bool eager_streams)
    : device_(device),
      eager_streams_(eager_streams),
      heap_(memory, device),
      limits_{{CU_LIMIT_STACK_SIZE, 1024},
              {CU_LIMIT_PRINTF_FIFO_SIZE, 1 << 20}},
      null_stream_(std::make_shared<Stream>(*this, /*blocking=*/true)) {}

void Context::Fault(CUresult result, std::string_view message) {
  Report(message);
  fault_ = result;
}

absl::Status Context::Health() const {
  return fault_ == CUDA_SUCCESS ? absl::OkStatus() : Error(fault_);
}

std::shared_ptr<Stream> Context::CreateStream(bool blocking) {
  std::erase_if(streams_, [](const auto& stream) { return stream.expired(); });
  auto stream = std::make_shared<Stream>(*this, blocking);
  streams_.push_back(stream);
  return stream;
}

Stream::Point Context::Enqueue(Stream& stream, std::function<void()> work,
                               std::vector<Stream::Point> after) {
  if (&stream == null_stream_.get()) {
    for (const std::weak_ptr<Stream>& weak : streams_) {
      const std::shared_ptr<Stream> other = weak.lock();
      if (other != nullptr && other->blocking()) after.push_back(other->End());
    }
  } else if (stream.blocking()) {
    after.push_back(null_stream_->End());
  }
  stream.Enqueue(std::move(work), std::move(after));
  if (eager_streams_) stream.End().Reach();
  return stream.End();
}

absl::Status Context::Synchronize(Stream& stream) {
  Enqueue(stream, nullptr).Reach();
  return Health();
}

absl::Status Context::SynchronizeAll() {
  for (const std::weak_ptr<Stream>& weak : streams_) {
    if (const std::shared_ptr<Stream> stream = weak.lock()) {
      stream->End().Reach();
    }
  }
  return Synchronize(*null_stream_);
}

}  // namespace omprr::sim::cuda
