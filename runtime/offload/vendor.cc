#include "runtime/offload/vendor.h"

#include <dlfcn.h>
#include <sys/mman.h>
#include <unistd.h>

#include <span>

#include "absl/strings/str_cat.h"
#include "base/file.h"
#include "base/status_macros.h"
#include "runtime/plugin_loader.h"

namespace omprr::offload {
namespace {

// Empty libraries, each of which has a driver's unversioned name and forwards
// to the versioned one. They are not installed as files, where packaging tools
// would take the drivers for dependencies.
constexpr unsigned char kCudaAlias[] = {
#include "runtime/offload/libcuda_alias.inc"
};
constexpr unsigned char kHsaAlias[] = {
#include "runtime/offload/libhsa-runtime64_alias.inc"
};

struct DriverName {
  ol_platform_backend_t platform;
  const char* unversioned;
  const char* any_function;
  std::span<const unsigned char> alias;
};

constexpr DriverName kCuda = {OL_PLATFORM_BACKEND_CUDA, "libcuda.so", "cuInit",
                              kCudaAlias};
constexpr DriverName kHsa = {OL_PLATFORM_BACKEND_AMDGPU, "libhsa-runtime64.so",
                             "hsa_init", kHsaAlias};

absl::StatusOr<void*> LoadFromMemory(std::span<const unsigned char> library) {
  // Never closed: the loader would take the next file of this number for it.
  const int file = memfd_create("omprr-driver-alias", MFD_CLOEXEC);
  if (file < 0 ||
      write(file, library.data(), library.size()) != std::ssize(library)) {
    return ErrnoStatus("memfd_create");
  }
  void* handle = dlopen(absl::StrCat("/proc/self/fd/", file).c_str(), RTLD_NOW);
  if (handle == nullptr) return absl::UnavailableError(dlerror());
  return handle;
}

// liboffload opens the unversioned name. Left to the library path, that could
// be missing, or a real driver in place of the simulator, or the reverse.
absl::Status ClaimName(const DriverName& name, const DriverLibrary& driver) {
  void* handle = dlopen(name.unversioned, RTLD_NOW | RTLD_NOLOAD);
  if (handle == nullptr) {
    ASSIGN_OR_RETURN(handle, LoadFromMemory(name.alias));
  }
  void (*function)() = nullptr;
  if (driver.Find(name.any_function, function) &&
      dlsym(handle, name.any_function) == reinterpret_cast<void*>(function)) {
    return absl::OkStatus();
  }
  return absl::UnavailableError(
      absl::StrCat("another ", name.unversioned, " is already loaded"));
}

}  // namespace

absl::StatusOr<Vendor> Vendor::Open(std::string_view backend,
                                    const BackendOptions& options) {
  const DriverName& name = backend == "cuda" ? kCuda : kHsa;
  ASSIGN_OR_RETURN(DriverLibrary driver,
                   DriverLibrary::Open(name.unversioned, options));
  const bool simulate = !options.driver_directory.empty();
  absl::StatusOr<std::unique_ptr<Backend>> plugin =
      LoadBackend(backend, {options.plugin_directory, simulate});
  // One broken driver stops all of liboffload, so it is not led to one. A
  // simulator always takes the name, to keep it from a real driver.
  if (plugin.ok() || simulate) RETURN_IF_ERROR(ClaimName(name, driver));
  RETURN_IF_ERROR(plugin.status());
  return Vendor{name.platform, *std::move(plugin), std::move(driver)};
}

}  // namespace omprr::offload
