#ifndef OMPRR_RUNTIME_CUDA_DRIVER_H_
#define OMPRR_RUNTIME_CUDA_DRIVER_H_

#include <cuda.h>

#include <memory>
#include <string_view>

#include "absl/status/statusor.h"
#include "runtime/driver_library.h"

namespace omprr::cuda {

// cuda.h turns each name into its current version, here and in every call.
// clang-format off
#define OMPRR_CUDA_FUNCTIONS(X) \
  X(cuCtxSetCurrent) \
  X(cuCtxSetLimit) \
  X(cuCtxSynchronize) \
  X(cuDeviceGet) \
  X(cuDeviceGetAttribute) \
  X(cuDeviceGetCount) \
  X(cuDeviceGetName) \
  X(cuDevicePrimaryCtxRelease) \
  X(cuDevicePrimaryCtxRetain) \
  X(cuDriverGetVersion) \
  X(cuEventCreate) \
  X(cuEventDestroy) \
  X(cuEventElapsedTime) \
  X(cuEventRecord) \
  X(cuFuncGetAttribute) \
  X(cuFuncSetAttribute) \
  X(cuGetErrorName) \
  X(cuInit) \
  X(cuLaunchKernel) \
  X(cuMemAddressFree) \
  X(cuMemAddressReserve) \
  X(cuMemAlloc) \
  X(cuMemCreate) \
  X(cuMemFree) \
  X(cuMemGetAllocationGranularity) \
  X(cuMemMap) \
  X(cuMemRelease) \
  X(cuMemSetAccess) \
  X(cuMemUnmap) \
  X(cuMemcpyDtoH) \
  X(cuMemcpyHtoD) \
  X(cuModuleGetFunction) \
  X(cuModuleGetGlobal) \
  X(cuModuleLoadData) \
  X(cuModuleUnload) \
  X(cuPointerGetAttributes) \
  X(cuStreamSynchronize)
// clang-format on

struct Driver {
  static absl::StatusOr<std::unique_ptr<Driver>> Open(
      const BackendOptions& options);

  // The one place where the driver's results become statuses.
  absl::Status Check(CUresult result, std::string_view call) const;

  DriverLibrary library;
// NOLINTNEXTLINE(bugprone-macro-parentheses): it declares a name.
#define OMPRR_DECLARE(name) decltype(::name)* name = nullptr;
  OMPRR_CUDA_FUNCTIONS(OMPRR_DECLARE)
#undef OMPRR_DECLARE
};

}  // namespace omprr::cuda

// Calls the driver, and gives a status that names the call.
#define CUDA_CALL(driver, name, ...) \
  (driver).Check((driver).name(__VA_ARGS__), #name)

#endif  // OMPRR_RUNTIME_CUDA_DRIVER_H_
