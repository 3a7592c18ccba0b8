#include "recorder/intercept/device_description.h"

#include <dlfcn.h>

#include "base/status_macros.h"
#include "runtime/backends.h"
#include "runtime/host/description.h"
#include "runtime/plugin_loader.h"

namespace omprr {

pb::Device DescribeDevice(std::string_view type) {
  const BackendTraits* backend = FindGpuBackend(type);
  if (backend == nullptr) return DescribeHost();
  pb::Device device;
  device.set_backend(std::string(backend->name));
  device.set_architecture(std::string(type));
  // Until a plugin says otherwise, it must not pass for hardware.
  device.set_simulated(true);
  return device;
}

absl::StatusOr<pb::Device> DescribeGpu(const pb::Device& outline, int nth,
                                       const std::string& directory) {
  const auto backend = LoadBackend(outline.backend(), {.directory = directory});
  dlerror();  // The program must not find our failed look-ups there.
  RETURN_IF_ERROR(backend.status());
  for (const pb::Device& device : (*backend)->devices()) {
    const std::string& architecture = device.architecture();
    if (architecture.substr(0, architecture.find(':')) ==
            outline.architecture() &&
        nth-- == 0)
      return device;
  }
  return absl::NotFoundError("its driver does not list it");
}

}  // namespace omprr
