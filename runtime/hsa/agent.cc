#include "runtime/hsa/agent.h"

#include <algorithm>
#include <cstring>

#include "absl/strings/str_cat.h"
#include "base/bytes.h"
#include "base/text.h"

namespace omprr::hsa {
namespace {

// Copies pass through pinned memory, with both agents named. hsa_memory_copy
// would have to recognise a mapped address by itself.
constexpr uint64_t kStagingSize = 4 << 20;
constexpr uint32_t kQueueSize = 64;

// A handler cannot be removed, and a fault stops every queue, so this is
// global.
std::atomic<bool> memory_faulted;
std::atomic<uint64_t> fault_address;

hsa_status_t OnSystemEvent(const hsa_amd_event_t* event, void*) {
  if (event->event_type != HSA_AMD_GPU_MEMORY_FAULT_EVENT)
    return HSA_STATUS_ERROR;
  fault_address = event->memory_fault.virtual_address;
  memory_faulted = true;
  return HSA_STATUS_SUCCESS;  // Or the runtime aborts.
}

void OnQueueError(hsa_status_t status, hsa_queue_t*, void* error) {
  *static_cast<std::atomic<hsa_status_t>*>(error) = status;
}

}  // namespace

absl::StatusOr<hsa_amd_memory_pool_t> Agent::FindPool(hsa_agent_t agent,
                                                      uint32_t flag) const {
  std::vector<hsa_amd_memory_pool_t> pools;
  RETURN_IF_ERROR(ROCR_CALL(driver_, hsa_amd_agent_iterate_memory_pools, agent,
                            Collect, &pools));
  for (const hsa_amd_memory_pool_t pool : pools) {
    const auto get = [&](hsa_amd_memory_pool_info_t what, void* value) {
      return ROCR_CALL(driver_, hsa_amd_memory_pool_get_info, pool, what,
                       value);
    };
    hsa_amd_segment_t segment = {};
    uint32_t flags = 0;
    bool can_allocate = false;
    RETURN_IF_ERROR(get(HSA_AMD_MEMORY_POOL_INFO_SEGMENT, &segment));
    if (segment != HSA_AMD_SEGMENT_GLOBAL) continue;
    RETURN_IF_ERROR(get(HSA_AMD_MEMORY_POOL_INFO_GLOBAL_FLAGS, &flags));
    RETURN_IF_ERROR(
        get(HSA_AMD_MEMORY_POOL_INFO_RUNTIME_ALLOC_ALLOWED, &can_allocate));
    if (can_allocate && (flags & flag) != 0) return pool;
  }
  return absl::UnavailableError(
      "the HSA runtime offers no suitable memory pool");
}

absl::Status Agent::Open() {
  ASSIGN_OR_RETURN(
      device_pool_,
      FindPool(gpu_, HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_COARSE_GRAINED));
  ASSIGN_OR_RETURN(
      argument_pool_,
      FindPool(cpu_, HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_KERNARG_INIT));
  ASSIGN_OR_RETURN(staging_, Allocate(argument_pool_, kStagingSize));
  RETURN_IF_ERROR(
      ROCR_CALL(driver_, hsa_signal_create, 1, 0, nullptr, &signal_));
  cleanup_.Add([this] { driver_.hsa_signal_destroy(signal_); });
  uint32_t least = 0;
  RETURN_IF_ERROR(ROCR_CALL(driver_, hsa_agent_get_info, gpu_,
                            HSA_AGENT_INFO_QUEUE_MIN_SIZE, &least));
  RETURN_IF_ERROR(ROCR_CALL(driver_, hsa_queue_create, gpu_,
                            std::max(least, kQueueSize), HSA_QUEUE_TYPE_MULTI,
                            OnQueueError, &queue_error_, UINT32_MAX, UINT32_MAX,
                            &queue_));
  cleanup_.Add([this] { driver_.hsa_queue_destroy(queue_); });
  return ROCR_CALL(driver_, hsa_amd_profiling_set_profiler_enabled, queue_, 1);
}

absl::Status Agent::CatchFaults() {
  return ROCR_CALL(driver_, hsa_amd_register_system_event_handler,
                   OnSystemEvent, nullptr);
}

absl::StatusOr<std::unique_ptr<Buffer>> Agent::Allocate(
    hsa_amd_memory_pool_t pool, uint64_t size) {
  void* memory = nullptr;
  const hsa_status_t result =
      driver_.hsa_amd_memory_pool_allocate(pool, size, 0, &memory);
  // A size beyond the pool's own has a code of its own.
  RETURN_IF_ERROR(driver_.Check(result == HSA_STATUS_ERROR_INVALID_ALLOCATION
                                    ? HSA_STATUS_ERROR_OUT_OF_RESOURCES
                                    : result,
                                "hsa_amd_memory_pool_allocate"));
  auto buffer = std::make_unique<DriverBuffer>();
  buffer->start = AddressOf(memory);
  buffer->cleanup.Add([release = driver_.hsa_amd_memory_pool_free, memory] {
    release(memory);
  });
  RETURN_IF_ERROR(ROCR_CALL(driver_, hsa_amd_agents_allow_access, 1, &gpu_,
                            nullptr, memory));
  return buffer;
}

std::optional<uint64_t> Agent::FaultAddress() {
  if (!memory_faulted) return std::nullopt;
  return fault_address.load();
}

// A fault leaves the signal as it was, so wait a little at a time.
absl::Status Agent::Wait() const {
  while (driver_.hsa_signal_wait_scacquire(signal_, HSA_SIGNAL_CONDITION_LT, 1,
                                           driver_.ticks_per_second / 20,
                                           HSA_WAIT_STATE_BLOCKED) >= 1) {
    if (memory_faulted) {
      return absl::InternalError(
          absl::StrCat("memory fault at ", HexAddress(fault_address)));
    }
    RETURN_IF_ERROR(driver_.Check(queue_error_, "queue error"));
  }
  return absl::OkStatus();
}

absl::Status Agent::Copy(uint64_t to, hsa_agent_t to_agent, uint64_t from,
                         hsa_agent_t from_agent, size_t size) {
  driver_.hsa_signal_store_screlease(signal_, 1);
  RETURN_IF_ERROR(ROCR_CALL(driver_, hsa_amd_memory_async_copy, PointerTo(to),
                            to_agent, PointerTo(from), from_agent, size, 0,
                            nullptr, signal_));
  RETURN_IF_ERROR(Wait());
  // A copy that fails makes its signal negative.
  if (driver_.hsa_signal_wait_scacquire(signal_, HSA_SIGNAL_CONDITION_LT, 1, 0,
                                        HSA_WAIT_STATE_ACTIVE) < 0) {
    return absl::InternalError("hsa_amd_memory_async_copy: the copy failed");
  }
  return absl::OkStatus();
}

absl::Status Agent::Write(uint64_t address, std::string_view bytes) {
  for (size_t at = 0; at < bytes.size(); at += kStagingSize) {
    const size_t size = bytes.copy(
        static_cast<char*>(PointerTo(staging_->address())), kStagingSize, at);
    RETURN_IF_ERROR(Copy(address + at, gpu_, staging_->address(), cpu_, size));
  }
  return absl::OkStatus();
}

absl::Status Agent::Read(uint64_t address, std::span<char> bytes) {
  for (size_t at = 0; at < bytes.size(); at += kStagingSize) {
    const size_t size = std::min(kStagingSize, bytes.size() - at);
    RETURN_IF_ERROR(Copy(staging_->address(), cpu_, address + at, gpu_, size));
    std::memcpy(&bytes[at], PointerTo(staging_->address()), size);
  }
  return absl::OkStatus();
}

absl::StatusOr<std::chrono::nanoseconds> Agent::Dispatch(
    hsa_kernel_dispatch_packet_t packet, std::string_view arguments) {
  ASSIGN_OR_RETURN(
      const auto segment,
      Allocate(argument_pool_, std::max(arguments.size(), kWordSize)));
  packet.kernarg_address = PointerTo(segment->address());
  arguments.copy(static_cast<char*>(packet.kernarg_address), arguments.size());
  packet.completion_signal = signal_;
  driver_.hsa_signal_store_screlease(signal_, 1);

  // The last packet has finished, so the queue has room. The header goes last,
  // because it makes the packet valid.
  constexpr uint32_t kHeader =
      HSA_PACKET_TYPE_KERNEL_DISPATCH << HSA_PACKET_HEADER_TYPE |
      HSA_FENCE_SCOPE_SYSTEM << HSA_PACKET_HEADER_SCACQUIRE_FENCE_SCOPE |
      HSA_FENCE_SCOPE_SYSTEM << HSA_PACKET_HEADER_SCRELEASE_FENCE_SCOPE;
  const uint64_t index = driver_.hsa_queue_add_write_index_relaxed(queue_, 1);
  char* slot = static_cast<char*>(queue_->base_address) +
               index % queue_->size * sizeof(packet);
  AsBytes(packet).copy(slot + sizeof(kHeader), sizeof(packet), sizeof(kHeader));
  __atomic_store_n(reinterpret_cast<uint32_t*>(slot),
                   kHeader | uint32_t{packet.setup} << 16, __ATOMIC_RELEASE);
  driver_.hsa_signal_store_screlease(queue_->doorbell_signal, index);

  RETURN_IF_ERROR(WithContext("the kernel failed", Wait()));
  hsa_amd_profiling_dispatch_time_t time = {};
  RETURN_IF_ERROR(ROCR_CALL(driver_, hsa_amd_profiling_get_dispatch_time, gpu_,
                            signal_, &time));
  return std::chrono::nanoseconds(static_cast<int64_t>(
      1e9 * (time.end - time.start) / driver_.ticks_per_second));
}

}  // namespace omprr::hsa
