#ifndef OMPRR_RUNTIME_PLUGIN_LOADER_H_
#define OMPRR_RUNTIME_PLUGIN_LOADER_H_

#include <memory>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "runtime/backends.h"
#include "runtime/device.h"

namespace omprr {

struct PluginOptions {
  // PREFIX/lib/omprr
  std::string directory;
  // Use the simulated GPU drivers that ship in its sim/ folder.
  bool simulate = false;
  // As in BackendOptions.
  bool is_guest = false;
};

// Loads the plugin and starts its driver. The plugin is never unloaded, because
// drivers leave threads behind.
absl::StatusOr<std::unique_ptr<Backend>> LoadBackend(
    std::string_view name, const PluginOptions& options);

// The plugin that opens a device, and the device's number there. A GPU under
// liboffload is described as its vendor's, and only its path says "offload".
struct DevicePath {
  std::string_view backend;
  uint32_t index;
};
DevicePath PathTo(const pb::Device& device);

// "cuda:0" or "offload:1".
std::string DeviceName(const pb::Device& device);

// "cuda:0", "cuda:0 (simulated)" or "offload:1 (hsa:0, simulated)".
std::string DeviceLabel(const pb::Device& device);

}  // namespace omprr

#endif  // OMPRR_RUNTIME_PLUGIN_LOADER_H_
