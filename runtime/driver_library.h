#ifndef OMPRR_RUNTIME_DRIVER_LIBRARY_H_
#define OMPRR_RUNTIME_DRIVER_LIBRARY_H_

#include <cstdint>
#include <optional>
#include <string>

#include "absl/status/statusor.h"
#include "runtime/device.h"

namespace omprr {

// A vendor's driver, loaded at run time and never unloaded.
class DriverLibrary {
 public:
  // `name` is unversioned, as in "libcuda.so". Unavailable if it is not there.
  static absl::StatusOr<DriverLibrary> Open(const std::string& name,
                                            const BackendOptions& options);

  // Leaves `function` null if the driver lacks it.
  template <typename Function>
  bool Find(const char* name, Function*& function) const {
    function = reinterpret_cast<Function*>(FindSymbol(name));
    return function != nullptr;
  }

  absl::Status TooOld(const char* missing_function) const;

  bool is_simulated() const {
    return FindSymbol("omprr_simulated_driver") != nullptr;
  }

  // As in Device, through a simulator's extensions. A variation holds for the
  // whole process, so a device ends it when it is closed.
  std::string ApproximateInstructions() const;
  absl::Status VaryArithmetic(const ArithmeticVariation& variation) const;
  std::optional<uint64_t> FaultAddress() const;
  std::string FaultPlace() const;
  void Check(checks::Session* session) const;

 private:
  DriverLibrary(std::string name, void* handle)
      : name_(std::move(name)), handle_(handle) {}

  void* FindSymbol(const char* name) const;

  std::string name_;
  void* handle_;
};

}  // namespace omprr

// The symbol that a vendor's header maps a name to, such as "cuMemAlloc_v2".
#define OMPRR_QUOTE(name) #name
#define OMPRR_DRIVER_SYMBOL(name) OMPRR_QUOTE(name)

#endif  // OMPRR_RUNTIME_DRIVER_LIBRARY_H_
