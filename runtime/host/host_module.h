#ifndef OMPRR_RUNTIME_HOST_HOST_MODULE_H_
#define OMPRR_RUNTIME_HOST_HOST_MODULE_H_

#include <memory>
#include <string_view>

#include "absl/status/statusor.h"
#include "runtime/device.h"

namespace omprr {

// Loads a CPU image into this process, which runs its constructors.
absl::StatusOr<std::unique_ptr<Module>> LoadHostModule(std::string_view image);

}  // namespace omprr

#endif  // OMPRR_RUNTIME_HOST_HOST_MODULE_H_
