#include "base/toolchain.h"

#include <unistd.h>

#include <climits>
#include <cstdlib>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "base/file.h"

namespace omprr {
namespace {

std::string FileIn(const std::vector<std::string>& folders,
                   std::string_view file) {
  const std::string folder = FirstWith(folders, file);
  return folder.empty() ? "" : absl::StrCat(folder, "/", file);
}

}  // namespace

std::string EnvironmentVariable(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

std::string UnderVariable(const char* name, std::string_view suffix) {
  const std::string root = EnvironmentVariable(name);
  return root.empty() ? "" : absl::StrCat(root, suffix);
}

std::string InSdk(std::string_view suffix) {
  const std::string sdk = FirstWith(
      {EnvironmentVariable("OMPRR_SDK"), UnderVariable("OMPRR_CACHE", "/sdk"),
       UnderVariable("XDG_CACHE_HOME", "/omprr/sdk"),
       UnderVariable("HOME", "/.cache/omprr/sdk")},
      "cuda");
  return sdk.empty() ? "" : absl::StrCat(sdk, suffix);
}

std::string FirstWith(const std::vector<std::string>& folders,
                      std::string_view file) {
  for (const std::string& folder : folders) {
    if (!folder.empty() &&
        access(absl::StrCat(folder, "/", file).c_str(), F_OK) == 0) {
      return folder;
    }
  }
  return "";
}

std::string FindOnPath(std::string_view program) {
  return FileIn(absl::StrSplit(EnvironmentVariable("PATH"), ':'), program);
}

std::string LibrariesOf(const std::string& clang) {
  char real[PATH_MAX];
  if (realpath(clang.c_str(), real) == nullptr) return "";
  return absl::StrCat(Dirname(Dirname(real)), "/lib");
}

std::string FindClang(int llvm_version) {
  const std::string chosen = EnvironmentVariable("OMPRR_CLANG");
  if (!chosen.empty()) {
    return absl::StrContains(chosen, '/') ? chosen : FindOnPath(chosen);
  }
  const std::string same = FindOnPath(absl::StrCat("clang-", llvm_version));
  return same.empty() ? FindOnPath("clang") : same;
}

std::string FindPtxas() {
  return FileIn(
      {UnderVariable("CUDA_HOME", "/bin"), UnderVariable("CUDA_PATH", "/bin"),
       FirstWith(absl::StrSplit(EnvironmentVariable("PATH"), ':'), "ptxas"),
       InSdk("/cuda/bin")},
      "ptxas");
}

}  // namespace omprr
