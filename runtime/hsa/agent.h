#ifndef OMPRR_RUNTIME_HSA_AGENT_H_
#define OMPRR_RUNTIME_HSA_AGENT_H_

#include <atomic>
#include <chrono>
#include <cstdint>
#include <memory>
#include <optional>

#include "absl/status/statusor.h"
#include "runtime/hsa/driver.h"

namespace omprr::hsa {

// A GPU, with the queue, the signal and the host memory that work on it needs.
// It does one thing at a time.
class Agent {
 public:
  Agent(const Driver& driver, hsa_agent_t gpu, hsa_agent_t cpu)
      : driver_(driver), gpu_(gpu), cpu_(cpu) {}

  absl::Status Open();
  // A memory fault then fails the kernel, and does not end the process.
  absl::Status CatchFaults();

  const Driver& driver() const { return driver_; }
  hsa_agent_t gpu() const { return gpu_; }
  hsa_amd_memory_pool_t device_pool() const { return device_pool_; }

  absl::StatusOr<std::unique_ptr<Buffer>> Allocate(hsa_amd_memory_pool_t pool,
                                                   uint64_t size);

  absl::Status Write(uint64_t address, std::string_view bytes);
  absl::Status Read(uint64_t address, std::span<char> bytes);

  // Fills in the header, the arguments' address and the signal, and waits.
  absl::StatusOr<std::chrono::nanoseconds> Dispatch(
      hsa_kernel_dispatch_packet_t packet, std::string_view arguments);

  // Of the memory fault that stopped the queues. A card gives only its page.
  static std::optional<uint64_t> FaultAddress();

  // For kernels that do not know how much stack they need.
  uint32_t stack_size = 16 << 10;

 private:
  absl::StatusOr<hsa_amd_memory_pool_t> FindPool(hsa_agent_t agent,
                                                 uint32_t flag) const;
  absl::Status Copy(uint64_t to, hsa_agent_t to_agent, uint64_t from,
                    hsa_agent_t from_agent, size_t size);
  absl::Status Wait() const;

  const Driver& driver_;
  hsa_agent_t gpu_;
  hsa_agent_t cpu_;
  hsa_amd_memory_pool_t device_pool_ = {};
  hsa_amd_memory_pool_t argument_pool_ = {};
  hsa_queue_t* queue_ = nullptr;
  hsa_signal_t signal_ = {};
  std::atomic<hsa_status_t> queue_error_ = HSA_STATUS_SUCCESS;
  std::unique_ptr<Buffer> staging_;
  CleanupStack cleanup_;
};

}  // namespace omprr::hsa

#endif  // OMPRR_RUNTIME_HSA_AGENT_H_
