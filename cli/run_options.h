#ifndef OMPRR_CLI_RUN_OPTIONS_H_
#define OMPRR_CLI_RUN_OPTIONS_H_

// What the commands that run kernels have in common.

#include "absl/status/statusor.h"
#include "cli/commands.h"
#include "replayer/session.h"

namespace omprr::cli {

// Loads `policy` too, which the options then point at.
absl::StatusOr<SessionOptions> ParseSessionOptions(
    const SessionArguments& arguments, Policy& policy);

}  // namespace omprr::cli

#endif  // OMPRR_CLI_RUN_OPTIONS_H_
