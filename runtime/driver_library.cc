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

absl::Status DriverLibrary::VaryArithmetic(
    const ArithmeticVariation& variation) const {
  void (*vary)(const char*, bool) = nullptr;
  if (Find("omprr_simulated_vary_arithmetic", vary)) {
    vary(variation.instructions.c_str(), variation.away_from_zero);
  } else if (!variation.instructions.empty()) {
    return absl::UnimplementedError(
        absl::StrCat(name_, " is not a simulator whose results can vary"));
  }
  return absl::OkStatus();
}

std::string DriverLibrary::FaultPlace() const {
  const char* (*place)() = nullptr;
  return Find("omprr_simulated_fault_place", place) ? place() : "";
}

void DriverLibrary::Check(checks::Session* session) const {
  void (*check)(checks::Session*) = nullptr;
  if (Find("omprr_simulated_check", check)) check(session);
}

std::optional<uint64_t> DriverLibrary::FaultAddress() const {
  bool (*find)(uint64_t*) = nullptr;
  uint64_t address = 0;
  if (Find("omprr_simulated_fault_address", find) && find(&address)) {
    return address;
  }
  return std::nullopt;
}

}  // namespace omprr
