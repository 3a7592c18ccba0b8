#ifndef OMPRR_SIM_CUDA_DRIVER_H_
#define OMPRR_SIM_CUDA_DRIVER_H_

#include <cuda.h>
#include <sys/types.h>

#include <array>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "formats/checks/checks.h"
#include "sim/core/device_memory.h"
#include "sim/core/settings.h"
#include "sim/core/traffic.h"
#include "sim/core/variation.h"
#include "sim/cuda/context.h"
#include "sim/cuda/errors.h"
#include "sim/cuda/stream.h"

namespace omprr::sim::ptx {
struct Function;
}

namespace omprr::sim::cuda {

class Module;

// Objects by handle. A handle is a number that is never given out again, so a
// stale or foreign one is refused and never dereferenced.
template <typename Handle, typename Object>
class HandleTable {
 public:
  HandleTable(std::string_view noun, uint64_t first)
      : noun_(noun), next_(first) {}

  Handle Add(Object object) {
    Handle handle;
    if constexpr (std::is_pointer_v<Handle>) {
      handle = reinterpret_cast<Handle>(next_ += 16);
    } else {
      handle = next_ += 16;
    }
    objects.emplace(handle, std::move(object));
    return handle;
  }

  absl::StatusOr<Object*> Find(Handle handle) {
    const auto found = objects.find(handle);
    if (found != objects.end()) return &found->second;
    return Error(CUDA_ERROR_INVALID_HANDLE,
                 std::string("the handle is not a live ").append(noun_));
  }

  std::map<Handle, Object> objects;

 private:
  std::string_view noun_;
  uint64_t next_;
};

struct Device {
  std::unique_ptr<Context> context;  // Null unless retained.
  // A fault outlives its context, and lasts as long as the process.
  absl::Status health;
  int retain_count = 0;
  unsigned flags = 0;
};

struct Allocation {
  Context* context = nullptr;
  bool pinned = false;  // From cuMemAllocHost.
};

struct OwnedStream {
  Context* context = nullptr;
  std::shared_ptr<Stream> stream;
};

struct Event {
  Context* context = nullptr;
  bool timed = false;
  std::optional<Stream::Point> point;  // Of the latest recording.
  std::shared_ptr<uint64_t> nanoseconds;
};

struct LoadedModule {
  Context* context = nullptr;
  std::shared_ptr<Module> module;
};

struct Kernel {
  Context* context = nullptr;
  const Module* module = nullptr;
  const ptx::Function* function = nullptr;
  int static_shared_bytes = 0;
  int max_dynamic_shared_bytes = 0;
};

// Trivially destructible, since libomptarget calls in after the main thread's
// thread-local objects are gone.
struct ContextStack {
  std::array<CUcontext, 64> contexts = {};
  size_t depth = 0;
};

// Everything that exists between cuInit and the end of the process.
struct Driver {
  Driver(Settings given, int device_architecture,
         ContextStack& (*stack_of_this_thread)());

  absl::StatusOr<Device*> FindDevice(CUdevice ordinal);
  static CUcontext HandleOfContext(CUdevice ordinal);
  absl::StatusOr<Context*> FindContext(CUcontext handle);
  CUcontext CurrentHandle() const;

  // These fail if the context has a fault.
  absl::StatusOr<Context*> CurrentContext();
  absl::StatusOr<Stream*> FindStream(CUstream handle);

  // Finishes the context's work, then frees all that it owns.
  void DestroyContext(Device& device);

  const Settings settings;
  const int architecture;  // 90 for sm_90.
  const pid_t process;
  ContextStack& (*const context_stack)();
  DeviceMemory memory;
  std::vector<Device> devices;
  std::map<CUdeviceptr, Allocation> allocations;
  HandleTable<CUstream, OwnedStream> streams{"stream", uint64_t{0xc1} << 48};
  HandleTable<CUevent, Event> events{"event", uint64_t{0xc2} << 48};
  HandleTable<CUmodule, LoadedModule> modules{"module", uint64_t{0xc3} << 48};
  HandleTable<CUfunction, Kernel> kernels{"function", uint64_t{0xc4} << 48};
  HandleTable<CUmemGenericAllocationHandle, PhysicalMemory> physical{
      "physical allocation", uint64_t{0xc5} << 48};
  Variation variation;
  Traffic traffic{settings.traffic_path, "cuda"};
  checks::Session* checks = nullptr;
  std::string fault_place;

  // Of the last launch to finish.
  std::string approximate_instructions;
  std::optional<uint64_t> fault_address;
};

}  // namespace omprr::sim::cuda

#endif  // OMPRR_SIM_CUDA_DRIVER_H_
