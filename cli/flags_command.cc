#include <algorithm>
#include <map>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "base/status_macros.h"
#include "cli/commands.h"
#include "cli/output.h"
#include "replayer/plan/code/toolchain.h"

namespace omprr::cli {
namespace {

using Words = std::vector<std::string>;

constexpr char kHostTriple[] = "x86_64-pc-linux-gnu";
constexpr char kCudaTriple[] = "nvptx64-nvidia-cuda";
constexpr char kAmdTriple[] = "amdgcn-amd-amdhsa";

// Debian keeps libomptarget where neither the loader nor Clang itself looks.
std::string LlvmLibraries() {
  return FirstWith(
      {LibrariesOf(FindOnPath("clang-19")), LibrariesOf(FindOnPath("clang"))},
      "libomptarget.so");
}

bool IsArchitecture(std::string_view name, std::string_view prefix) {
  return absl::ConsumePrefix(&name, prefix) && name.size() >= 2 &&
         absl::ascii_isdigit(name[0]) && std::ranges::all_of(name, [](char c) {
           return absl::ascii_isalnum(c) || absl::StrContains(":+-", c);
         });
}

// Each triple with its architectures.
absl::StatusOr<std::map<std::string, Words, std::greater<>>> ParseTargets(
    const std::string& list) {
  std::map<std::string, Words, std::greater<>> triples;
  const std::string lower = absl::AsciiStrToLower(list);
  for (std::string_view target : absl::StrSplit(lower, ',')) {
    target = absl::StripAsciiWhitespace(target);
    const bool is_cuda = IsArchitecture(target, "sm_");
    if (target == "host" || target == "cpu") {
      triples[kHostTriple];
    } else if (is_cuda || IsArchitecture(target, "gfx")) {
      Words& known = triples[is_cuda ? kCudaTriple : kAmdTriple];
      if (std::ranges::count(known, target) == 0) known.emplace_back(target);
    } else {
      return absl::InvalidArgumentError(
          absl::StrCat("--targets: unknown target '", target,
                       "'; use host, an NVIDIA architecture such as sm_90, or "
                       "an AMD one such "
                       "as gfx90a"));
    }
  }
  return triples;
}

void AddIfFound(std::string_view flag, const std::string& folder,
                Words& flags) {
  if (!folder.empty()) flags.push_back(absl::StrCat(flag, folder));
}

}  // namespace

int Flags(const FlagsArguments& arguments) {
  const auto triples = ParseTargets(arguments.targets);
  if (!triples.ok()) return Fail(triples.status(), kExitBadInput);

  // Without -fstandalone-debug, Clang leaves out the layouts of some classes.
  Words flags = {"-g", "-fstandalone-debug", "-fopenmp"};
  flags.push_back(
      "-fopenmp-targets=" +
      absl::StrJoin(*triples, ",",
                    [](std::string* out, const auto& t) { *out += t.first; }));
  for (const auto& [triple, architectures] : *triples) {
    for (const std::string& architecture : architectures) {
      flags.push_back("-Xopenmp-target=" + triple);
      flags.push_back("--offload-arch=" + architecture);
    }
  }
  const std::string llvm = LlvmLibraries();
  if (triples->contains(kCudaTriple)) {
    flags.emplace_back("-Wno-unsupported-target-opt");  // -fstandalone-debug
    // Ours comes first because it is CUDA 12, which libomptarget 19 needs.
    AddIfFound("--cuda-path=",
               FirstWith({InSdk("/cuda"), EnvironmentVariable("CUDA_HOME"),
                          EnvironmentVariable("CUDA_PATH")},
                         "bin/ptxas"),
               flags);
    AddIfFound("--libomptarget-nvptx-bc-path=",
               FirstWith({llvm}, "libomptarget-nvptx-sm_80.bc"), flags);
  }
  if (triples->contains(kAmdTriple)) {
    AddIfFound("--rocm-device-lib-path=",
               FirstWith({InSdk("/lib/amdgcn/bitcode"),
                          UnderVariable("ROCM_PATH", "/amdgcn/bitcode")},
                         "ocml.bc"),
               flags);
  }
  if (arguments.reproducible) {
    // Without the second, Clang 19 turns sqrtf into sqrt.approx.f32.
    flags.insert(flags.end(),
                 {"-ffp-contract=off", "-D__nv_sqrtf=__nv_fsqrt_rn"});
  }
  // One set of flags then serves for compiling and for linking.
  flags.emplace_back("--start-no-unused-arguments");
  AddIfFound("-Wl,-rpath,", llvm, flags);
  // Clang 19 crashes when it links AMDGPU code at a lower level.
  if (triples->contains(kAmdTriple)) flags.emplace_back("-Wl,--opt-level=O2");
  flags.emplace_back("--end-no-unused-arguments");
  PrintLine(absl::StrJoin(flags, " "));
  return kExitSuccess;
}

}  // namespace omprr::cli
