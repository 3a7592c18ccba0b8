#include "runtime/driver_library.h"

#include <dlfcn.h>

#include "absl/strings/str_cat.h"

namespace omprr {

absl::StatusOr<DriverLibrary> DriverLibrary::Open(
    const std::string& name, const BackendOptions& options) {
  const std::string versioned = absl::StrCat(name, ".1");
  const std::string& directory = options.driver_directory;
  // Inside a recorded program, it must be the driver that libomptarget opened.
  void* handle = directory.empty()
                     ? dlopen(name.c_str(), RTLD_NOW | RTLD_NOLOAD)
                     : nullptr;
  if (handle == nullptr) {
    const std::string path =
        directory.empty() ? versioned : absl::StrCat(directory, "/", versioned);
    handle = dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL);
  }
  if (handle == nullptr) {
    return absl::UnavailableError(
        absl::StrCat("no driver is installed (", dlerror(), ")"));
  }
  return DriverLibrary(versioned, handle);
}

void* DriverLibrary::FindSymbol(const char* name) const {
  return dlsym(handle_, name);
}

absl::Status DriverLibrary::TooOld(const char* missing_function) const {
  return absl::UnavailableError(
      absl::StrCat(name_, " has no ", missing_function, "; update the driver"));
}

std::string DriverLibrary::ApproximateInstructions() const {
  const char* (*list)() = nullptr;
  return Find("omprr_simulated_approximate_instructions", list) ? list() : "";
}

}  // namespace omprr
