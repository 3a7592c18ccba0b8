#include "recorder/intercept/gpu_driver.h"

#include <dlfcn.h>

#include "runtime/plugin_loader.h"

namespace omprr {

std::optional<OutsideObject> GpuDriver::AllocationAt(uint64_t address) {
  if (!backend_.has_value()) {
    backend_ = LoadBackend(name_, {.directory = directory_});
    dlerror();  // The program must not find our failed look-ups there.
  }
  // Describing the device has failed in the same way, and has said so.
  if (!backend_->ok()) return std::nullopt;
  const std::optional<DriverAllocation> found =
      (**backend_)->FindAllocation(address);
  if (!found.has_value()) return std::nullopt;
  OutsideObject object = {{found->range.address, found->range.size}};
  if (found->is_shared) object.place = pb::Region::DRIVER_SHARED;
  return object;
}

}  // namespace omprr
