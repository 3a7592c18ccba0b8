#ifndef OMPRR_REPLAYER_PLAN_MODULE_MATCH_H_
#define OMPRR_REPLAYER_PLAN_MODULE_MATCH_H_

// A program and its libraries can have static functions of one name, so a
// kernel with the right name may still come from the wrong module.

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "absl/status/status.h"

namespace omprr {

// Where a kernel comes from.
struct KernelOrigin {
  std::string source_file;  // May be empty.
  std::string module_path;
  // Absent for a bare image.
  std::optional<bool> is_library;
  // The libraries that the module links.
  std::vector<std::string> needs;
};

// NotFound unless `found` is a new build of `recorded`. `rivals` are the
// recorded kernels of other modules that have the same function name.
absl::Status CheckSameModule(const KernelOrigin& recorded,
                             std::span<const KernelOrigin> rivals,
                             const KernelOrigin& found);

}  // namespace omprr

#endif  // OMPRR_REPLAYER_PLAN_MODULE_MATCH_H_
