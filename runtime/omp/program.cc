#include "runtime/omp/program.h"

#include "absl/strings/str_cat.h"
#include "base/status_macros.h"
#include "runtime/omp/abi.h"

namespace omprr::omp {
namespace {

// What a kernel gets when it needs no launch environment.
constexpr uint64_t kNoLaunchEnvironment = ~uint64_t{0};

}  // namespace

absl::StatusOr<std::unique_ptr<Program>> Program::Load(Device& device,
                                                       std::string_view image) {
  std::unique_ptr<Program> program(new Program());
  ASSIGN_OR_RETURN(program->module_, device.Load(image));
  return program;
}

absl::StatusOr<std::chrono::nanoseconds> Program::Run(
    const Invocation& invocation) {
  const KernelAbi* abi = FindKernelAbi(invocation.abi_version);
  if (abi == nullptr) {
    return absl::UnimplementedError(
        absl::StrCat("kernel ABI version ", invocation.abi_version,
                     " is unknown; use a newer omprr"));
  }
  KernelLaunch launch = {.symbol = invocation.symbol,
                         .arguments = invocation.parameters,
                         .thread_state = invocation.thread_state};
  launch.arguments.insert(abi->environment_is_last ? launch.arguments.end()
                                                   : launch.arguments.begin(),
                          kNoLaunchEnvironment);
  return module_->Launch(launch);
}

}  // namespace omprr::omp
