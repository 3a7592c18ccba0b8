#include "replayer/tools/flags.h"

#include <algorithm>
#include <functional>
#include <map>
#include <string_view>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "base/status_macros.h"
#include "runtime/backends.h"

namespace omprr {
namespace {

using Words = std::vector<std::string>;

struct Target {
  BackendTraits::Toolchain toolchain;
  Words architectures;
};

// By triple, so that the flags do not depend on the order of the list.
using Targets = std::map<std::string_view, Target, std::greater<>>;

// Null unless `name` is a CPU backend or a GPU's architecture.
const BackendTraits* BackendOfTarget(std::string_view name) {
  if (const BackendTraits* named = FindBackend(name))
    return named->is_cpu ? named : nullptr;
  const BackendTraits* gpu = FindGpuBackend(name);
  if (gpu == nullptr) return nullptr;
  name.remove_prefix(gpu->architecture_prefix.size());
  const bool is_well_formed =
      name.size() >= 2 && absl::ascii_isdigit(name[0]) &&
      std::ranges::all_of(name, [](char c) {
        return absl::ascii_isalnum(c) || absl::StrContains(":+-", c);
      });
  return is_well_formed ? gpu : nullptr;
}

absl::Status UnknownTarget(std::string_view name) {
  Words choices;
  for (const BackendTraits& backend : kBackendTable) {
    if (backend.is_cpu) choices.emplace_back(backend.name);
    if (IsVendorGpu(backend.name)) {
      choices.push_back(absl::StrCat("an architecture of ", backend.vendor,
                                     "'s such as ",
                                     backend.example_architecture));
    }
  }
  return absl::InvalidArgumentError(
      absl::StrCat("--targets: unknown target '", name, "'; use ",
                   absl::StrJoin(choices, ", or ")));
}

absl::StatusOr<Targets> ParseTargets(const std::string& list) {
  Targets targets;
  const std::string lower = absl::AsciiStrToLower(list);
  for (std::string_view name : absl::StrSplit(lower, ',')) {
    name = absl::StripAsciiWhitespace(name);
    const BackendTraits* backend = BackendOfTarget(name);
    if (backend == nullptr) return UnknownTarget(name);
    Target& target = targets[backend->triple];
    target.toolchain = backend->toolchain;
    if (!backend->is_cpu && std::ranges::count(target.architectures, name) == 0)
      target.architectures.emplace_back(name);
  }
  return targets;
}

void AddTargets(const Targets& targets, Words& flags) {
  flags.push_back(
      "-fopenmp-targets=" +
      absl::StrJoin(targets, ",", [](std::string* out, const auto& t) {
        out->append(t.first);
      }));
  for (const auto& [triple, target] : targets) {
    for (const std::string& architecture : target.architectures) {
      flags.push_back(absl::StrCat("-Xopenmp-target=", triple));
      flags.push_back("--offload-arch=" + architecture);
    }
  }
}

void AddIfFound(std::string_view flag, const std::string& folder,
                Words& flags) {
  if (!folder.empty()) flags.push_back(absl::StrCat(flag, folder));
}

// Flang's driver knows few of Clang's options.
absl::StatusOr<Words> FlangFlags(const FlagsRequest& request,
                                 const Targets& targets,
                                 const ToolchainFolders& folders) {
  if (!request.bitwise_config.empty())
    return absl::InvalidArgumentError(
        "--bitwise works only with Clang; use --reproducible");
  Words flags = {"-fopenmp", "-Qunused-arguments"};
  for (const auto& [triple, target] : targets) {
    if (target.architectures.empty()) {
      return absl::InvalidArgumentError(
          "Flang cannot build for the CPU device; name GPUs, as in --targets "
          "sm_90,gfx90a");
    }
    flags.push_back("--offload-arch=" +
                    absl::StrJoin(target.architectures, ","));
    if (target.toolchain == BackendTraits::Toolchain::kRocm) {
      AddIfFound("--rocm-device-lib-path=", folders.rocm_device_libraries,
                 flags);
    } else {
      flags.insert(flags.end(), {absl::StrCat("-Xoffload-linker-", triple),
                                 "--cuda-path=" + request.fortran_folder});
    }
  }
  if (folders.clang_version == 22) {
    flags.insert(flags.end(), {"-g", "-fpass-plugin=" + request.fortran_folder +
                                         "/libomprr_flang22.so"});
    AddIfFound("-fpass-plugin=", request.explain_plugin, flags);
  }
  if (request.reproducible) flags.emplace_back("-ffp-contract=off");
  AddIfFound("-Wl,-rpath,", folders.libomptarget, flags);
  return flags;
}

}  // namespace

absl::StatusOr<Words> ClangFlags(const FlagsRequest& request,
                                 const ToolchainFolders& folders) {
  ASSIGN_OR_RETURN(const Targets targets, ParseTargets(request.targets));
  if (folders.is_flang) return FlangFlags(request, targets, folders);
  // Without -fstandalone-debug, Clang leaves out the layouts of some classes.
  Words flags = {"-g", "-fstandalone-debug", "-fopenmp"};
  AddTargets(targets, flags);
  Words linker_flags;
  AddIfFound("-Wl,-rpath,", folders.libomptarget, linker_flags);
  if (!folders.borrowed_libomp.empty()) {
    flags.push_back(absl::StrCat("-idirafter", folders.borrowed_libomp,
                                 "/clang/19/include"));
    // The compiler's own libomptarget must come first.
    linker_flags.push_back("-L" + folders.libomptarget);
    linker_flags.push_back("-L" + folders.borrowed_libomp);
  }
  for (const auto& [triple, target] : targets) {
    switch (target.toolchain) {
      case BackendTraits::Toolchain::kNative:
        break;
      case BackendTraits::Toolchain::kCuda:
        // It would warn about -fstandalone-debug.
        flags.emplace_back("-Wno-unsupported-target-opt");
        AddIfFound("--cuda-path=", folders.cuda, flags);
        AddIfFound("--libomptarget-nvptx-bc-path=",
                   folders.nvptx_device_runtime, flags);
        break;
      case BackendTraits::Toolchain::kRocm:
        AddIfFound("--rocm-device-lib-path=", folders.rocm_device_libraries,
                   flags);
        // Clang 19 crashes when it links AMDGPU code at a lower level.
        if (folders.clang_version == 19)
          linker_flags.emplace_back("-Wl,--opt-level=O2");
        break;
    }
  }
  if (request.reproducible || !request.bitwise_config.empty()) {
    // Without the second, Clang 19 turns sqrtf into sqrt.approx.f32.
    flags.insert(flags.end(),
                 {"-ffp-contract=off", "-D__nv_sqrtf=__nv_fsqrt_rn"});
  }
  AddIfFound("--config=", request.bitwise_config, flags);
  flags.emplace_back("--start-no-unused-arguments");
  AddIfFound("-fpass-plugin=", request.explain_plugin, flags);
  flags.insert(flags.end(), linker_flags.begin(), linker_flags.end());
  flags.emplace_back("--end-no-unused-arguments");
  return flags;
}

}  // namespace omprr
