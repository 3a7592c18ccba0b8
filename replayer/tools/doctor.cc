#include "replayer/tools/doctor.h"

#include "absl/strings/str_cat.h"
#include "base/file.h"
#include "base/status_macros.h"
#include "replayer/plan/code/workshop.h"
#include "replayer/tools/flags.h"
#include "runtime/backends.h"
#include "runtime/plugin_loader.h"

namespace omprr {
namespace {

using Words = std::vector<std::string>;

// The call of sqrt needs the vendor's maths library.
constexpr char kProgram[] = R"(#include <math.h>
int main(void) {
  static double roots[256];
  double total = 0;
  for (int i = 0; i < 256; ++i) roots[i] = i * i;
#pragma omp target teams distribute parallel for reduction(+ : total)
  for (int i = 0; i < 256; ++i) total += roots[i] = sqrt(roots[i]);
  return total != 255 * 128;
}
)";

constexpr char kFortranProgram[] = R"(real(8) :: roots(256), total = 0
roots = [(i * i, i = 1, 256)]
!$omp target teams distribute parallel do reduction(+: total)
do i = 1, 256
  total = total + sqrt(roots(i))
end do
if (total /= 257 * 128) error stop
end
)";

Words Joined(Words first, const Words& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

// `omprr record` ends as its program does, so how a step ended says little.
absl::Status RunStep(const Workshop& workshop, std::string_view step,
                     Words command) {
  const absl::Status status = workshop.Run(std::move(command));
  if (status.ok()) return absl::OkStatus();
  const std::string output = workshop.Excerpt();
  return absl::InternalError(absl::StrCat(
      step, " failed: ", output.empty() ? status.message() : output));
}

}  // namespace

absl::Status TryDevice(const pb::Device& device, const UserCompiler& compiler,
                       const ToolchainFolders& folders,
                       const std::string& omprr) {
  const std::string& architecture = device.architecture();
  ASSIGN_OR_RETURN(
      const Words flags,
      ClangFlags(
          {.targets = IsCpu(device.backend())
                          ? device.backend()
                          : architecture.substr(0, architecture.find(':')),
           .fortran_folder =
               absl::StrCat(Dirname(Dirname(omprr)), "/lib/omprr/fortran")},
          folders));
  ASSIGN_OR_RETURN(const Workshop workshop, Workshop::Create());
  ASSIGN_OR_RETURN(const std::string source,
                   compiler.is_flang
                       ? workshop.Write("trial.f90", kFortranProgram)
                       : workshop.Write("trial.c", kProgram));
  const std::string program = workshop.PathOf("trial");
  const std::string capture = workshop.PathOf("trial.omprr");
  RETURN_IF_ERROR(RunStep(workshop, "building",
                          Joined(Joined(compiler.command, flags),
                                 {"-O2", "-x", compiler.is_flang ? "f95" : "c",
                                  source, "-lm", "-o", program})));
  Words where = {"--device", DeviceName(device)};
  if (device.simulated()) where.emplace_back("--simulate");
  RETURN_IF_ERROR(
      RunStep(workshop, "recording",
              Joined(Joined({omprr, "record", "-o", capture}, where),
                     {"--", program})));
  return RunStep(workshop, "replaying",
                 Joined({omprr, "replay", capture}, where));
}

std::vector<std::string> Remedies(const pb::Device& device,
                                  const ToolchainFolders& folders) {
  const std::string llvm = absl::StrCat("LLVM ", folders.clang_version);
  Words remedies;
  if (folders.libomptarget.empty()) {
    remedies.push_back(
        absl::StrCat("there is no libomptarget beside the compiler; install ",
                     llvm, "'s offload runtime"));
  } else if (!IsCpu(device.backend()) && !folders.has_device_runtime) {
    remedies.push_back(absl::StrCat(
        "this ", llvm, " has no runtime for GPUs; use a build that has one"));
  }
  switch (TraitsOf(device.backend()).toolchain) {
    case BackendTraits::Toolchain::kNative:
      break;
    case BackendTraits::Toolchain::kCuda:
      if (folders.is_cuda_too_new()) {
        remedies.emplace_back(kCudaIsTooNew);
      } else if (folders.cuda.empty() && folders.cuda_version == 0) {
        remedies.emplace_back(
            "no CUDA toolkit is in CUDA_HOME or on PATH; set CUDA_HOME");
      }
      break;
    case BackendTraits::Toolchain::kRocm:
      if (folders.rocm_device_libraries.empty())
        remedies.emplace_back(
            "ROCM_PATH has no device libraries; set it to where ROCm is "
            "installed");
      break;
  }
  return remedies;
}

}  // namespace omprr
