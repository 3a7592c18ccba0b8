#ifndef OMPRR_REPLAYER_TOOLS_USER_COMPILER_H_
#define OMPRR_REPLAYER_TOOLS_USER_COMPILER_H_

// The Clang with which the user builds programs, and the folders that go with
// it.

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"

namespace omprr {

struct UserCompiler {
  static constexpr int kOldest = 19;

  // `chosen` is a command, such as "clang-22" or "ccache mpicc". If it is
  // empty, that is $CC if omprr can use it, and otherwise clang-19 or clang.
  // NotFound says that nothing was chosen, and that there is none.
  static absl::StatusOr<UserCompiler> Find(const std::string& chosen);

  // From what it prints for --version. Absent unless it is Clang or Flang.
  static std::optional<UserCompiler> FromBanner(std::string_view banner);

  // The first word is a path.
  std::vector<std::string> command;
  int version = kOldest;
  // Where its LLVM is installed, with bin and lib inside.
  std::string root;
  bool is_flang = false;
};

// Folders that Clang does not find by itself. One that is missing is empty.
struct ToolchainFolders {
  static ToolchainFolders Find(const UserCompiler& compiler);

  bool is_cuda_too_new() const {
    return clang_version == 19 && cuda_version >= 13;
  }

  std::string libomptarget;
  std::string nvptx_device_runtime;
  std::string cuda;
  std::string rocm_device_libraries;
  // The lib folder of LLVM 19, if the compiler has no libomp of its own.
  std::string borrowed_libomp;
  int clang_version = UserCompiler::kOldest;
  // The major one, or 0.
  int cuda_version = 0;
  // The part of libomptarget that is linked into GPU code.
  bool has_device_runtime = false;
  bool is_flang = false;
};

inline constexpr char kCudaIsTooNew[] =
    "libomptarget 19 silently ignores code from CUDA 13 and later; set "
    "CUDA_HOME to a CUDA 12";

}  // namespace omprr

#endif  // OMPRR_REPLAYER_TOOLS_USER_COMPILER_H_
