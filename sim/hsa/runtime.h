#ifndef OMPRR_SIM_HSA_RUNTIME_H_
#define OMPRR_SIM_HSA_RUNTIME_H_

#include <hsa/hsa.h>

#include <cstddef>
#include <cstring>
#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "sim/core/device_memory.h"
#include "sim/core/traffic.h"
#include "sim/core/variation.h"
#include "sim/hsa/engine.h"
#include "sim/hsa/errors.h"
#include "sim/hsa/handle_table.h"
#include "sim/hsa/loader.h"
#include "sim/hsa/pools.h"
#include "sim/hsa/signal.h"
#include "sim/hsa/system.h"

namespace omprr::sim::hsa {

// Everything that lives from the first hsa_init to the last hsa_shut_down.
struct Runtime {
  explicit Runtime(System described);

  const System system;
  DeviceMemory memory;
  Pools pools{system, memory};
  Loader loader{system, memory};
  Signals signals{"a signal", HSA_STATUS_ERROR_INVALID_SIGNAL};
  // A reader borrows its caller's bytes, and a code object copies them.
  HandleTable<std::span<const std::byte>> readers{
      "a code object reader", HSA_STATUS_ERROR_INVALID_CODE_OBJECT_READER};
  HandleTable<std::vector<std::byte>> code_objects{
      "a code object", HSA_STATUS_ERROR_INVALID_CODE_OBJECT};
  HandleTable<PhysicalMemory> physical_memory{
      "a memory handle", HSA_STATUS_ERROR_INVALID_ALLOCATION};
  Variation variation;
  Traffic traffic{system.settings.traffic_path, "hsa"};
  checks::Session* checks = nullptr;
  Engine engine{{system, memory, loader, signals, variation, checks}, pools};
};

// Runs the body of the API call `function` under the one lock, unless the
// runtime is not initialized or the call is to fail on purpose.
hsa_status_t Enter(const char* function,
                   absl::FunctionRef<absl::Status(Runtime&)> body);
hsa_status_t Enter(
    const char* function,
    absl::FunctionRef<absl::Status(Runtime&, Engine::Lock&)> body);

// For the calls that return no status. Their misuse is undefined in HSA, and
// here it ends the process with a message.
void EnterOrDie(const char* function,
                absl::FunctionRef<absl::Status(Runtime&, Engine::Lock&)> body);

// Stores a result. Attributes are untyped, so name T to fix their size.
template <typename T>
absl::Status Give(void* out, const T& value) {
  if (out != nullptr) std::memcpy(out, &value, sizeof(T));
  return Require(out != nullptr, "the result pointer must not be null");
}

// Stores `text`, padded with zeros to `size` bytes.
absl::Status GiveText(void* out, std::string_view text, size_t size);

// Lists items under the lock, then visits them outside it.
template <typename Item, typename Callback, typename List, typename... Leading>
hsa_status_t Iterate(const char* function, Callback callback, void* data,
                     List list, Leading... leading) {
  std::vector<Item> items;
  hsa_status_t status = Enter(function, [&](Runtime& runtime) {
    if (callback == nullptr) return Require(false, "the callback is null");
    return list(runtime, items);
  });
  for (size_t i = 0; i < items.size() && status == HSA_STATUS_SUCCESS; ++i) {
    status = callback(leading..., items[i], data);
  }
  return status;
}

}  // namespace omprr::sim::hsa

#endif  // OMPRR_SIM_HSA_RUNTIME_H_
