#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_join.h"
#include "cli/commands.h"
#include "cli/output.h"
#include "replayer/tools/flags.h"

namespace omprr::cli {

int Flags(const FlagsArguments& arguments) {
  const absl::StatusOr<UserCompiler> compiler =
      UserCompiler::Find(arguments.compiler);
  // The flags may be meant for a Clang that is not on PATH.
  if (!compiler.ok() && !absl::IsNotFound(compiler.status()))
    return Fail(compiler.status(), kExitBadInput);
  const ToolchainFolders folders =
      ToolchainFolders::Find(compiler.value_or(UserCompiler()));
  const auto flags = ClangFlags(
      {.targets = arguments.targets,
       .reproducible = arguments.reproducible,
       .explain_plugin =
           arguments.explain
               ? LibraryDirectory() + "/omprr/explain/libomprr_explain.so"
               : "",
       .bitwise_config = arguments.bitwise
                             ? LibraryDirectory() + "/omprr/bitwise/clang.cfg"
                             : "",
       .fortran_folder = LibraryDirectory() + "/omprr/fortran"},
      folders);
  if (!flags.ok()) return Fail(flags.status(), kExitBadInput);
  if (folders.is_cuda_too_new() &&
      absl::StrContains(absl::AsciiStrToLower(arguments.targets), "sm_"))
    PrintMessage(kCudaIsTooNew);
  PrintLine(absl::StrJoin(*flags, " "));
  return kExitSuccess;
}

}  // namespace omprr::cli
