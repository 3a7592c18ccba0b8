#ifndef OMPRR_SIM_HSA_QUEUE_H_
#define OMPRR_SIM_HSA_QUEUE_H_

#include <hsa/amd_hsa_queue.h>
#include <hsa/hsa.h>

#include <cstdint>
#include <memory>
#include <optional>
#include <string>

#include "absl/status/statusor.h"
#include "sim/core/device_memory.h"
#include "sim/hsa/dispatch.h"
#include "sim/hsa/loader.h"
#include "sim/hsa/signal.h"
#include "sim/hsa/system.h"

namespace omprr::sim::hsa {

// A user-mode queue and its packet processor, which takes one packet at a time.
class Queue {
 public:
  using ErrorCallback = void (*)(hsa_status_t, hsa_queue_t*, void*);

  // What all queues share.
  struct Environment {
    const System& system;
    DeviceMemory& memory;
    const Loader& loader;
    Signals& signals;
    const Variation& variation;
    checks::Session* const& checks;
  };

  struct Options {
    int agent = 0;
    uint32_t size = 0;
    hsa_queue_type32_t type = HSA_QUEUE_TYPE_MULTI;
    uint64_t id = 0;
    ErrorCallback callback = nullptr;
    void* callback_data = nullptr;
  };

  struct Failure {
    hsa_status_t code = HSA_STATUS_ERROR;
    std::string message;
    std::optional<hsa_amd_gpu_memory_fault_info_t> memory_fault;
  };

  struct Step {
    bool progressed = false;
    uint64_t awaited_signal = 0;  // What a barrier packet is blocked on.
    std::optional<std::string> approximate;  // Set if a kernel ended.
    std::string fault_place;
    std::optional<Failure> failure;
  };

  static absl::StatusOr<std::unique_ptr<Queue>> Create(
      const Environment& environment, const Options& options);
  ~Queue();

  // The public part, with the two indices.
  amd_queue_t& shared() const { return *shared_; }
  const Options& options() const { return options_; }
  bool is_running_a_kernel() const { return running_ != nullptr; }
  void set_profiling(bool enabled) { profiling_ = enabled; }

  // Whether a packet that the doorbell announced will decrement the signal.
  bool WillComplete(uint64_t signal) const;

  // Whether the oldest packet is a kernel dispatch.
  bool IsAtKernel() const;

  // Works on the oldest announced packet, for a bounded time.
  Step Advance();

  // Abandons the running kernel and takes no more packets.
  void Stop();

  // Counts a look at the read index. True if the caller seems to wait for it.
  bool IsPolled();

 private:
  Queue(const Environment& environment, const Options& options)
      : environment_(environment), options_(options) {}

  hsa_kernel_dispatch_packet_t& PacketAt(uint64_t index) const;
  uint64_t AnnouncedEnd() const;
  Step AdvanceKernel();
  Step AdvanceBarrier(const hsa_barrier_and_packet_t& packet, bool needs_all);
  Step Retire(std::optional<hsa_amd_profiling_dispatch_time_t> time);
  Step Fail(const absl::Status& status, uint64_t address = 0,
            uint32_t reason = HSA_AMD_MEMORY_FAULT_PAGE_NOT_PRESENT);
  Step FailKernel(const Fault& fault, const std::string& kernel);

  Environment environment_;
  Options options_;
  amd_queue_t* shared_ = nullptr;
  std::shared_ptr<Signal> doorbell_;
  std::unique_ptr<Dispatch> running_;
  uint64_t read_index_loads_ = 0;
  bool profiling_ = false;
  bool stopped_ = false;
};

}  // namespace omprr::sim::hsa

#endif  // OMPRR_SIM_HSA_QUEUE_H_
