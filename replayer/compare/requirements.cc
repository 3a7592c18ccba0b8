#include "replayer/compare/requirements.h"

#include <set>

#include "absl/strings/str_cat.h"
#include "runtime/plugin_loader.h"

namespace omprr {

void CheckRequirements(const std::vector<DeviceUse>& uses,
                       const CompareOptions& options, pb::Report& report) {
  std::set<std::string> backends;
  std::set<std::string> not_hardware;
  for (const DeviceUse& use : uses) {
    if (use.gave_outputs) {
      backends.insert(use.device->backend());
      backends.emplace(PathTo(*use.device).backend);
    }
    if (use.device->simulated())
      not_hardware.insert(absl::StrCat(use.file, " is simulated"));
    if (use.device->imported()) {
      not_hardware.insert(absl::StrCat(
          use.file, " is imported, and does not say what device made it"));
    }
  }
  for (const std::string& backend : options.required_backends) {
    if (!backends.contains(backend))
      report.add_problems(absl::StrCat("--require: nothing ran on ", backend));
  }
  for (const std::string& cause : not_hardware) {
    if (options.require_hardware)
      report.add_problems(absl::StrCat("--require-hardware: ", cause));
  }
}

}  // namespace omprr
