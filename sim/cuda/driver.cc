#include "sim/cuda/driver.h"

#include <unistd.h>

#include "absl/strings/str_cat.h"
#include "base/status_macros.h"

namespace omprr::sim::cuda {
namespace {

constexpr uint64_t kFirstContextHandle = uint64_t{0xc0} << 48;

template <typename Map>
void EraseOwnedBy(const Context* context, Map& map) {
  std::erase_if(
      map, [&](const auto& entry) { return entry.second.context == context; });
}

}  // namespace

Driver::Driver(Settings given, int device_architecture,
               ContextStack& (*stack_of_this_thread)())
    : settings(std::move(given)),
      architecture(device_architecture),
      process(getpid()),
      context_stack(stack_of_this_thread),
      memory({.arena = DeviceMemory::kCudaArena,
              // As on an H100.
              .heap_begin = 0x2'0540'0000,
              .heap_end = 0x3'0000'0000,
              .limit_per_device = settings.memory_limit,
              .refuse_addresses = settings.refuse_addresses,
              .is_unhelpful = settings.is_unhelpful,
              .reaches_host = settings.host_access}),
      devices(settings.device_count) {}

absl::StatusOr<Device*> Driver::FindDevice(CUdevice ordinal) {
  if (ordinal >= 0 && ordinal < std::ssize(devices)) return &devices[ordinal];
  return Error(CUDA_ERROR_INVALID_DEVICE,
               absl::StrCat("there is no device ", ordinal));
}

CUcontext Driver::HandleOfContext(CUdevice ordinal) {
  return reinterpret_cast<CUcontext>(kFirstContextHandle + ordinal);
}

absl::StatusOr<Context*> Driver::FindContext(CUcontext handle) {
  const uint64_t ordinal =
      reinterpret_cast<uint64_t>(handle) - kFirstContextHandle;
  if (ordinal >= devices.size()) {
    return Error(CUDA_ERROR_INVALID_CONTEXT, handle == nullptr
                                                 ? "there is no context"
                                                 : "the handle is no context");
  }
  if (devices[ordinal].context != nullptr)
    return devices[ordinal].context.get();
  return Error(CUDA_ERROR_CONTEXT_IS_DESTROYED, "the context was released");
}

CUcontext Driver::CurrentHandle() const {
  const ContextStack& stack = context_stack();
  return stack.depth > 0 ? stack.contexts[stack.depth - 1] : nullptr;
}

absl::StatusOr<Context*> Driver::CurrentContext() {
  ASSIGN_OR_RETURN(Context* const context, FindContext(CurrentHandle()));
  RETURN_IF_ERROR(context->Health());
  return context;
}

absl::StatusOr<Stream*> Driver::FindStream(CUstream handle) {
  if (handle == nullptr || handle == CU_STREAM_LEGACY) {
    ASSIGN_OR_RETURN(Context* const context, CurrentContext());
    return &context->null_stream();
  }
  ASSIGN_OR_RETURN(const OwnedStream* owned, streams.Find(handle));
  RETURN_IF_ERROR(owned->context->Health());
  return owned->stream.get();
}

void Driver::DestroyContext(Device& device) {
  const Context* context = device.context.get();
  device.health = device.context->SynchronizeAll();
  for (const auto& [address, allocation] : allocations) {
    if (allocation.context == context) memory.Free(address).IgnoreError();
  }
  EraseOwnedBy(context, allocations);
  EraseOwnedBy(context, events.objects);
  EraseOwnedBy(context, streams.objects);
  EraseOwnedBy(context, kernels.objects);
  EraseOwnedBy(context, modules.objects);
  device.context.reset();
}

}  // namespace omprr::sim::cuda
