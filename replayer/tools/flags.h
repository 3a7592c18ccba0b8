#ifndef OMPRR_REPLAYER_TOOLS_FLAGS_H_
#define OMPRR_REPLAYER_TOOLS_FLAGS_H_

// The Clang flags that build a program for recording.

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "replayer/tools/user_compiler.h"

namespace omprr {

struct FlagsRequest {
  // "host,sm_90,gfx90a"
  std::string targets;
  bool reproducible = false;
  // Empty unless the program is to be explained.
  std::string explain_plugin;
  // Empty unless it is to have one maths library. It implies `reproducible`.
  std::string bitwise_config;
  // It has the plugin and the ptxas that Flang needs.
  std::string fortran_folder;
};

// The same flags serve for compiling and for linking.
absl::StatusOr<std::vector<std::string>> ClangFlags(
    const FlagsRequest& request, const ToolchainFolders& folders);

}  // namespace omprr

#endif  // OMPRR_REPLAYER_TOOLS_FLAGS_H_
