#ifndef OMPRR_RUNTIME_OFFLOAD_VENDOR_H_
#define OMPRR_RUNTIME_OFFLOAD_VENDOR_H_

#include <OffloadAPI.h>

#include <memory>
#include <string_view>

#include "absl/status/statusor.h"
#include "runtime/device.h"
#include "runtime/driver_library.h"

namespace omprr::offload {

// A driver under liboffload. liboffload tells neither a GPU's architecture nor
// its warp size, nor whether it is simulated, so the vendor's own plugin is
// asked. That plugin never runs a kernel here.
struct Vendor {
  // For "cuda" or "hsa". Also makes this driver the one that liboffload will
  // find, so it must come before Library::Start.
  static absl::StatusOr<Vendor> Open(std::string_view backend,
                                     const BackendOptions& options);

  ol_platform_backend_t platform;
  std::unique_ptr<Backend> plugin;
  DriverLibrary driver;
};

}  // namespace omprr::offload

#endif  // OMPRR_RUNTIME_OFFLOAD_VENDOR_H_
