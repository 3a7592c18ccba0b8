#ifndef OMPRR_REPLAYER_TOOLS_DOCTOR_H_
#define OMPRR_REPLAYER_TOOLS_DOCTOR_H_

// Tries a machine's set-up as a user would: it builds a small program, records
// it and replays it.

#include <string>
#include <vector>

#include "absl/status/status.h"
#include "formats/capture/capture.pb.h"
#include "replayer/tools/user_compiler.h"

namespace omprr {

// `omprr` is the command's path. A failure names the step, and quotes its
// output.
absl::Status TryDevice(const pb::Device& device, const UserCompiler& compiler,
                       const ToolchainFolders& folders,
                       const std::string& omprr);

// What is known to be amiss for this device, and how to mend each. They are
// facts about the machine, and never guesses at why a step failed.
std::vector<std::string> Remedies(const pb::Device& device,
                                  const ToolchainFolders& folders);

}  // namespace omprr

#endif  // OMPRR_REPLAYER_TOOLS_DOCTOR_H_
