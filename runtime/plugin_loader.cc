#include "runtime/plugin_loader.h"

#include <dlfcn.h>
#include <unistd.h>

#include "absl/strings/str_cat.h"

namespace omprr {

absl::StatusOr<std::unique_ptr<Backend>> LoadBackend(
    std::string_view name, const PluginOptions& options) {
  const std::string path =
      absl::StrCat(options.directory, "/libomprr_", name, ".so");
  if (access(path.c_str(), F_OK) != 0) {
    return absl::UnavailableError("its plugin is not installed");
  }
  void* plugin = dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL);
  void* create =
      plugin == nullptr ? nullptr : dlsym(plugin, "omprr_create_backend");
  if (create == nullptr) {
    return absl::UnavailableError(
        absl::StrCat("cannot load its plugin: ", dlerror()));
  }
  return reinterpret_cast<decltype(&CreateBackend)>(create)(
      {.driver_directory =
           options.simulate ? absl::StrCat(options.directory, "/sim") : "",
       .plugin_directory = options.directory,
       .is_guest = options.is_guest});
}

DevicePath PathTo(const pb::Device& device) {
  if (device.has_offload_index()) return {"offload", device.offload_index()};
  return {device.backend(), device.index()};
}

std::string DeviceLabel(const pb::Device& device) {
  if (device.has_offload_index()) {
    return absl::StrCat(DeviceName(device), " (", device.backend(), ":",
                        device.index(), device.simulated() ? ", simulated" : "",
                        ")");
  }
  if (device.imported()) return absl::StrCat(DeviceName(device), " (imported)");
  return absl::StrCat(DeviceName(device),
                      device.simulated() ? " (simulated)" : "");
}

std::string DeviceName(const pb::Device& device) {
  const DevicePath path = PathTo(device);
  return absl::StrCat(path.backend, ":", path.index);
}

}  // namespace omprr
