#include "sim/hsa/queue.h"

#include <algorithm>
#include <atomic>
#include <new>

#include "absl/strings/str_join.h"
#include "base/status_macros.h"
#include "sim/core/host_pages.h"

namespace omprr::sim::hsa {
namespace {

using Packet = hsa_kernel_dispatch_packet_t;

// A few milliseconds: the most by which a wait overshoots its timeout.
constexpr uint64_t kInstructionsPerSlice = 50'000;

uint16_t HeaderOf(Packet& packet) {
  return std::atomic_ref(packet.header).load(std::memory_order_acquire);
}

uint8_t TypeOf(uint16_t header) { return header & 0xff; }

bool IsWellFormed(uint16_t header) {
  constexpr int kUsedBits = 13;
  const auto scope = [&](int shift) { return header >> shift & 3; };
  return header >> kUsedBits == 0 &&
         scope(HSA_PACKET_HEADER_SCACQUIRE_FENCE_SCOPE) <=
             HSA_FENCE_SCOPE_SYSTEM &&
         scope(HSA_PACKET_HEADER_SCRELEASE_FENCE_SCOPE) <=
             HSA_FENCE_SCOPE_SYSTEM;
}

}  // namespace

absl::StatusOr<std::unique_ptr<Queue>> Queue::Create(
    const Environment& environment, const Options& options) {
  const uint64_t ring_offset = AlignUp(sizeof(amd_queue_t), kPageSize);
  ASSIGN_OR_RETURN(const uint64_t address,
                   environment.memory.AllocateHost(
                       ring_offset + options.size * sizeof(Packet),
                       {.readers = 1u << options.agent}));
  std::unique_ptr<Queue> queue(new Queue(environment, options));
  queue->doorbell_ =
      std::make_shared<Signal>(Signal{.value = -1, .is_doorbell = true});
  auto* ring = reinterpret_cast<Packet*>(address + ring_offset);
  std::uninitialized_fill_n(ring, options.size,
                            Packet{.header = HSA_PACKET_TYPE_INVALID});
  queue->shared_ = new (reinterpret_cast<void*>(address))
      amd_queue_t{.hsa_queue = {.type = options.type,
                                .features = HSA_QUEUE_FEATURE_KERNEL_DISPATCH,
                                .base_address = ring,
                                .doorbell_signal = {environment.signals.Add(
                                    queue->doorbell_)},
                                .size = options.size,
                                .id = options.id},
                  .group_segment_aperture_base_hi = kSharedAperture >> 32,
                  .private_segment_aperture_base_hi = kPrivateAperture >> 32};
  return queue;
}

Queue::~Queue() {
  environment_.signals.Remove(shared_->hsa_queue.doorbell_signal.handle)
      .IgnoreError();
  environment_.memory.Free(reinterpret_cast<uint64_t>(shared_)).IgnoreError();
}

Packet& Queue::PacketAt(uint64_t index) const {
  return static_cast<Packet*>(
      shared_->hsa_queue.base_address)[index % options_.size];
}

uint64_t Queue::AnnouncedEnd() const {
  if (stopped_) return 0;
  return std::min<uint64_t>({static_cast<uint64_t>(doorbell_->value + 1),
                             shared_->write_dispatch_id,
                             shared_->read_dispatch_id + options_.size});
}

bool Queue::WillComplete(uint64_t signal) const {
  for (uint64_t i = shared_->read_dispatch_id; i < AnnouncedEnd(); ++i) {
    if (PacketAt(i).completion_signal.handle == signal) return true;
  }
  return false;
}

bool Queue::IsAtKernel() const {
  return TypeOf(HeaderOf(PacketAt(shared_->read_dispatch_id))) ==
         HSA_PACKET_TYPE_KERNEL_DISPATCH;
}

bool Queue::IsPolled() {
  const uint64_t used = shared_->write_dispatch_id - shared_->read_dispatch_id;
  // A producer looks once for each packet, to see that there is room.
  return ++read_index_loads_ > used + 1 || used >= options_.size;
}

void Queue::Stop() {
  stopped_ = true;
  running_ = nullptr;
}

Queue::Step Queue::Advance() {
  if (shared_->read_dispatch_id >= AnnouncedEnd()) return {};
  Packet& packet = PacketAt(shared_->read_dispatch_id);
  if (running_ != nullptr) return AdvanceKernel();
  const uint16_t header = HeaderOf(packet);
  const uint8_t type = TypeOf(header);
  if (type == HSA_PACKET_TYPE_INVALID) return {};  // Still being written.

  const bool is_barrier =
      type == HSA_PACKET_TYPE_BARRIER_AND || type == HSA_PACKET_TYPE_BARRIER_OR;
  if (!IsWellFormed(header) ||
      (!is_barrier && type != HSA_PACKET_TYPE_KERNEL_DISPATCH)) {
    return Fail(Error(HSA_STATUS_ERROR_INVALID_PACKET_FORMAT,
                      absl::StrFormat("%#06x is not a packet header", header)));
  }
  if (const uint64_t signal = packet.completion_signal.handle; signal != 0) {
    const absl::Status valid = environment_.signals.Find(signal).status();
    if (!valid.ok()) return Fail(valid);
  }
  if (is_barrier) {
    return AdvanceBarrier(reinterpret_cast<hsa_barrier_and_packet_t&>(packet),
                          type == HSA_PACKET_TYPE_BARRIER_AND);
  }
  auto started = Dispatch::Start(
      packet,
      {options_.agent, reinterpret_cast<uint64_t>(shared_),
       shared_->read_dispatch_id},
      environment_.system, environment_.loader, environment_.memory,
      environment_.variation, environment_.checks);
  if (!started.ok()) {
    return Fail(started.status(),
                reinterpret_cast<uint64_t>(packet.kernarg_address));
  }
  running_ = *std::move(started);
  return AdvanceKernel();
}

Queue::Step Queue::AdvanceKernel() {
  Launch& launch = running_->launch();
  launch.Run(kInstructionsPerSlice);
  if (!launch.finished()) return {.progressed = true};

  const std::unique_ptr<Dispatch> dispatch = std::move(running_);
  const hsa_amd_profiling_dispatch_time_t time = {dispatch->start_time(),
                                                  Timestamp()};
  Step step = launch.fault()
                  ? FailKernel(*launch.fault(), dispatch->kernel_name())
                  : Retire(profiling_ ? std::optional(time) : std::nullopt);
  if (launch.fault()) step.fault_place = launch.fault()->place;
  step.approximate = absl::StrJoin(launch.uncorrected_instructions(), ",");
  return step;
}

Queue::Step Queue::AdvanceBarrier(const hsa_barrier_and_packet_t& packet,
                                  bool needs_all) {
  uint64_t awaited = 0;
  bool any_done = false;
  for (const hsa_signal_t handle : packet.dep_signal) {
    if (handle.handle == 0) continue;
    const auto signal = environment_.signals.Find(handle.handle);
    if (!signal.ok()) return Fail(signal.status());
    any_done |= (*signal)->value == 0;
    if ((*signal)->value != 0 && awaited == 0) awaited = handle.handle;
  }
  if (needs_all ? awaited == 0 : any_done) return Retire(std::nullopt);
  return {.awaited_signal = awaited};
}

Queue::Step Queue::Retire(
    std::optional<hsa_amd_profiling_dispatch_time_t> time) {
  Packet& packet = PacketAt(shared_->read_dispatch_id);
  if (const uint64_t handle = packet.completion_signal.handle; handle != 0) {
    const auto signal = environment_.signals.Find(handle);
    if (!signal.ok()) return Fail(signal.status());
    (*signal)->Set((*signal)->value - 1);
    (*signal)->dispatch_time = time;
  }
  packet.header = HSA_PACKET_TYPE_INVALID;
  shared_->read_dispatch_id = shared_->read_dispatch_id + 1;
  read_index_loads_ = 0;
  return {.progressed = true};
}

Queue::Step Queue::Fail(const absl::Status& status, uint64_t address,
                        uint32_t reason) {
  Stop();
  Failure failure{.code = CodeOf(status),
                  .message = std::string(status.message())};
  if (failure.code == static_cast<int>(HSA_STATUS_ERROR_MEMORY_FAULT)) {
    failure.memory_fault = {System::HandleOf(options_.agent), address, reason};
  }
  return {.progressed = true, .failure = std::move(failure)};
}

Queue::Step Queue::FailKernel(const Fault& fault, const std::string& kernel) {
  const auto fail = [&](int code, uint32_t reason = 0) {
    return Fail(
        Error(code, absl::StrCat("kernel ", kernel, ", ", fault.message)),
        fault.address, reason);
  };
  switch (fault.kind) {
    case Fault::Kind::kPageNotPresent:
      return fail(HSA_STATUS_ERROR_MEMORY_FAULT,
                  HSA_AMD_MEMORY_FAULT_PAGE_NOT_PRESENT);
    case Fault::Kind::kReadOnly:
      return fail(HSA_STATUS_ERROR_MEMORY_FAULT,
                  HSA_AMD_MEMORY_FAULT_READ_ONLY);
    case Fault::Kind::kNotExecutable:
      return fail(HSA_STATUS_ERROR_MEMORY_FAULT, HSA_AMD_MEMORY_FAULT_NX);
    case Fault::Kind::kApertureViolation:
      return fail(HSA_STATUS_ERROR_MEMORY_APERTURE_VIOLATION);
    case Fault::Kind::kIllegalInstruction:
      return fail(HSA_STATUS_ERROR_ILLEGAL_INSTRUCTION);
    case Fault::Kind::kTrap:
      break;
  }
  return fail(HSA_STATUS_ERROR_EXCEPTION);
}

}  // namespace omprr::sim::hsa
