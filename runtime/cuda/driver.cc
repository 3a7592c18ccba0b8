#include "runtime/cuda/driver.h"

#include "absl/strings/str_cat.h"
#include "base/status_macros.h"

namespace omprr::cuda {

absl::StatusOr<std::unique_ptr<Driver>> Driver::Open(
    const BackendOptions& options) {
  ASSIGN_OR_RETURN(DriverLibrary library,
                   DriverLibrary::Open("libcuda.so", options));
  auto driver = std::make_unique<Driver>(Driver{std::move(library)});
#define OMPRR_FIND(name)                                              \
  if (!driver->library.Find(OMPRR_DRIVER_SYMBOL(name), driver->name)) \
    return driver->library.TooOld(#name);
  OMPRR_CUDA_FUNCTIONS(OMPRR_FIND)
#undef OMPRR_FIND
  RETURN_IF_ERROR(CUDA_CALL(*driver, cuInit, 0));
  return driver;
}

absl::Status Driver::Check(CUresult result, std::string_view call) const {
  if (result == CUDA_SUCCESS) return absl::OkStatus();
  const char* name = nullptr;
  if (cuGetErrorName(result, &name) != CUDA_SUCCESS || name == nullptr)
    name = "error";
  return {result == CUDA_ERROR_OUT_OF_MEMORY
              ? absl::StatusCode::kResourceExhausted
              : absl::StatusCode::kInternal,
          absl::StrCat(call, ": ", name, " (", result, ")")};
}

}  // namespace omprr::cuda
