#include "replayer/tools/user_compiler.h"

#include <algorithm>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "base/file.h"
#include "base/status_macros.h"
#include "base/toolchain.h"
#include "re2/re2.h"
#include "replayer/plan/code/workshop.h"

namespace omprr {
namespace {

// A wrapper such as mpicc tells of the compiler behind it.
absl::StatusOr<UserCompiler> Ask(const std::string& text) {
  std::vector<std::string> command = {text};
  // A path may have spaces.
  if (!text.starts_with('/') || FirstWith({"/"}, text).empty())
    command = absl::StrSplit(text, absl::ByAnyChar(" \t"), absl::SkipEmpty());
  if (!command.empty() && !absl::StrContains(command[0], '/'))
    command[0] = FindOnPath(command[0]);
  if (command.empty() || command[0].empty())
    return absl::InvalidArgumentError(
        absl::StrCat("'", text, "' is not on PATH"));
  ASSIGN_OR_RETURN(const Workshop workshop, Workshop::Create());
  std::vector<std::string> question = command;
  question.emplace_back("--version");
  RETURN_IF_ERROR(workshop.Run(question));
  std::optional<UserCompiler> compiler =
      UserCompiler::FromBanner(workshop.Output());
  if (!compiler.has_value() || compiler->version < UserCompiler::kOldest) {
    return absl::InvalidArgumentError(
        absl::StrCat(text, " is not Clang or Flang ", UserCompiler::kOldest,
                     " or later, and omprr records only programs that use "
                     "LLVM's libomptarget"));
  }
  compiler->command = std::move(command);
  return *compiler;
}

int CudaVersion(const std::string& folder) {
  int version = 0;
  RE2::PartialMatch(ReadFile(folder + "/include/cuda.h").value_or(""),
                    R"(#define CUDA_VERSION (\d+))", &version);
  return version / 1000;
}

// The toolchain that ./bazelw installs is known to fit Clang 19. Any other
// compiler more likely fits what its user has chosen.
std::vector<std::string> InOrder(int clang_version, std::string ours,
                                 std::vector<std::string> users) {
  users.insert(clang_version == 19 ? users.begin() : users.end(),
               std::move(ours));
  return users;
}

void FindCuda(ToolchainFolders& folders) {
  const std::string ptxas = FindOnPath("ptxas");
  for (const std::string& folder :
       InOrder(folders.clang_version, InSdk("/cuda"),
               {EnvironmentVariable("CUDA_HOME"),
                EnvironmentVariable("CUDA_PATH")})) {
    if (FirstWith({folder}, "bin/ptxas").empty()) continue;
    folders.cuda = folder;
    folders.cuda_version = CudaVersion(folder);
    if (!folders.is_cuda_too_new()) return;
  }
  // Clang then takes the one on PATH by itself.
  if (folders.cuda.empty() && !ptxas.empty())
    folders.cuda_version = CudaVersion(std::string(Dirname(Dirname(ptxas))));
}

}  // namespace

std::optional<UserCompiler> UserCompiler::FromBanner(std::string_view banner) {
  UserCompiler compiler;
  const std::string text(banner);
  std::string name;
  if (!RE2::PartialMatch(text, R"(([cf]lang)(?:-new)? version (\d+))", &name,
                         &compiler.version))
    return std::nullopt;
  compiler.is_flang = name == "flang";
  RE2::PartialMatch(text, R"((?m)^InstalledDir: (.*)/bin\r?$)", &compiler.root);
  return compiler;
}

absl::StatusOr<UserCompiler> UserCompiler::Find(const std::string& chosen) {
  if (!chosen.empty()) {
    absl::StatusOr<UserCompiler> compiler = Ask(chosen);
    if (compiler.ok()) return compiler;
    return absl::InvalidArgumentError(
        absl::StrCat("--compiler: ", compiler.status().message()));
  }
  // $CC often names GCC, for other work than this.
  if (auto compiler = Ask(EnvironmentVariable("CC")); compiler.ok())
    return compiler;
  // The usual one need not be run.
  const std::string usual = FindOnPath("clang-19");
  const std::string lib = FirstWith({LibrariesOf(usual)}, "libomptarget.so");
  if (!lib.empty()) return UserCompiler{{usual}, 19, std::string(Dirname(lib))};
  for (const char* name : {"clang-19", "clang"}) {
    if (auto compiler = Ask(name); compiler.ok()) return compiler;
  }
  return absl::NotFoundError(
      "neither $CC, clang-19 nor clang is Clang 19 or later; install one, or "
      "name it with --compiler");
}

ToolchainFolders ToolchainFolders::Find(const UserCompiler& compiler) {
  ToolchainFolders folders = {.clang_version = compiler.version,
                              .is_flang = compiler.is_flang};
  // Debian keeps libomptarget where neither the loader nor Clang itself looks.
  if (!compiler.root.empty()) {
    const std::string lib = compiler.root + "/lib";
    folders.libomptarget =
        FirstWith({lib, lib + "64", lib + "/x86_64-unknown-linux-gnu",
                   lib + "/x86_64-pc-linux-gnu"},
                  "libomptarget.so");
    folders.has_device_runtime =
        !FirstWith({folders.libomptarget}, "libomptarget.devicertl.a")
             .empty() ||
        !FirstWith({lib + "/nvptx64-nvidia-cuda", lib + "/amdgcn-amd-amdhsa"},
                   "libompdevice.a")
             .empty();
  }
  folders.nvptx_device_runtime =
      FirstWith({folders.libomptarget}, "libomptarget-nvptx-sm_80.bc");
  // Debian installs only one libomp at a time, which serves every libomptarget.
  if (!folders.libomptarget.empty() &&
      FirstWith({folders.libomptarget}, "libomp.so").empty())
    folders.borrowed_libomp =
        FirstWith({LibrariesOf(FindOnPath("clang-19"))}, "libomp.so");
  FindCuda(folders);
  folders.rocm_device_libraries =
      FirstWith(InOrder(compiler.version, InSdk("/lib/amdgcn/bitcode"),
                        {UnderVariable("ROCM_PATH", "/amdgcn/bitcode")}),
                "ocml.bc");
  return folders;
}

}  // namespace omprr
