#ifndef OMPRR_RUNTIME_OFFLOAD_OFFLOAD_MODULE_H_
#define OMPRR_RUNTIME_OFFLOAD_OFFLOAD_MODULE_H_

#include <memory>
#include <string_view>

#include "absl/status/statusor.h"
#include "runtime/device.h"
#include "runtime/offload/library.h"
#include "runtime/offload/vendor.h"

namespace omprr::offload {

// One GPU, as liboffload and its vendor know it.
struct Gpu {
  ol_device_handle_t Use() const {
    return library.Use(vendor.platform, description.index());
  }

  Library& library;
  const Vendor& vendor;
  const pb::Device& description;
};

absl::StatusOr<std::unique_ptr<Module>> LoadModule(const Gpu& gpu,
                                                   std::string_view image);

}  // namespace omprr::offload

#endif  // OMPRR_RUNTIME_OFFLOAD_OFFLOAD_MODULE_H_
