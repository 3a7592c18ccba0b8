#include "cli/run_options.h"

#include "absl/strings/str_cat.h"
#include "base/status_macros.h"
#include "cli/output.h"

namespace omprr::cli {

absl::StatusOr<SessionOptions> ParseSessionOptions(
    const SessionArguments& arguments, Policy& policy) {
  SessionOptions options = {.plugins = InstalledPlugins(arguments.simulate),
                            .code = {.image = arguments.image,
                                     .poison = arguments.poison,
                                     .opt_level = arguments.opt_level,
                                     .policy = &policy},
                            .timeout_seconds = arguments.timeout};
  if (arguments.device.has_value()) {
    ASSIGN_OR_RETURN(options.device, DeviceSelector::Parse(*arguments.device));
  }
  for (const std::string& pair : arguments.kernel_map) {
    const size_t equals = pair.find('=');
    if (equals == std::string::npos) {
      return absl::InvalidArgumentError(
          absl::StrCat("--map-kernel '", pair,
                       "': write OLD=NEW, such as main_l14=main_l20"));
    }
    options.code.kernels.emplace_back(pair.substr(0, equals),
                                      pair.substr(equals + 1));
  }
  if (!arguments.policy.empty()) {
    ASSIGN_OR_RETURN(policy, Policy::Load(arguments.policy));
  }
  return options;
}

}  // namespace omprr::cli
