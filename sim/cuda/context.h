#ifndef OMPRR_SIM_CUDA_CONTEXT_H_
#define OMPRR_SIM_CUDA_CONTEXT_H_

#include <cuda.h>

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "sim/core/device_memory.h"
#include "sim/cuda/ptx/heap.h"
#include "sim/cuda/stream.h"

namespace omprr::sim::cuda {

// A device's primary context, from when it is first retained until it is last
// released.
class Context {
 public:
  // Eager streams do each piece of work as it is queued.
  Context(DeviceMemory& memory, int device, bool eager_streams);

  int device() const { return device_; }
  ptx::Heap& heap() { return heap_; }
  // Limits that are only stored. The heap has its own.
  std::map<CUlimit, size_t>& limits() { return limits_; }

  // A fault is reported once on stderr, and every later call returns it.
  void Fault(CUresult result, std::string_view message);
  absl::Status Health() const;

  Stream& null_stream() { return *null_stream_; }
  std::shared_ptr<Stream> CreateStream(bool blocking);

  // Queues work under the rules of the legacy null stream: it waits for the
  // blocking streams, and they wait for it.
  Stream::Point Enqueue(Stream& stream, std::function<void()> work,
                        std::vector<Stream::Point> after = {});
  absl::Status Synchronize(Stream& stream);
  absl::Status SynchronizeAll();

  // Simulated time, which only work advances.
  uint64_t nanoseconds = 0;

 private:
  int device_;
  bool eager_streams_;
  ptx::Heap heap_;
  std::map<CUlimit, size_t> limits_;
  CUresult fault_ = CUDA_SUCCESS;
  std::shared_ptr<Stream> null_stream_;
  std::vector<std::weak_ptr<Stream>> streams_;
};

}  // namespace omprr::sim::cuda

#endif  // OMPRR_SIM_CUDA_CONTEXT_H_
