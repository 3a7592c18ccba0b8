#include "absl/strings/str_join.h"
#include "cli/commands.h"
#include "cli/output.h"
#include "replayer/tools/flags.h"

namespace omprr::cli {

int Flags(const FlagsArguments& arguments) {
  const auto flags = ClangFlags(
      {.targets = arguments.targets,
       .reproducible = arguments.reproducible,
       .explain_plugin =
           arguments.explain
               ? LibraryDirectory() + "/omprr/explain/libomprr_explain.so"
               : "",
       .bitwise_config = arguments.bitwise
                             ? LibraryDirectory() + "/omprr/bitwise/clang.cfg"
                             : ""},
      ToolchainFolders::Find());
  if (!flags.ok()) return Fail(flags.status(), kExitBadInput);
  PrintLine(absl::StrJoin(*flags, " "));
  return kExitSuccess;
}

}  // namespace omprr::cli
