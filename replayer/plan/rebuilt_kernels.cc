#include "replayer/plan/rebuilt_kernels.h"

#include "absl/strings/str_cat.h"
#include "base/status_macros.h"
#include "formats/image/kernel_name.h"

namespace omprr {
namespace {

std::vector<KernelCandidate> CandidatesOf(
    ModuleCode& code, const std::vector<std::string>& symbols) {
  std::vector<KernelCandidate> candidates;
  candidates.reserve(symbols.size());
  for (const std::string& symbol : symbols) {
    candidates.push_back({symbol, code.SourceFile(symbol)});
  }
  return candidates;
}

KernelOrigin OriginOf(ModuleCode& code, const std::string& symbol) {
  return {code.SourceFile(symbol), code.path(), code.is_library(),
          code.needs()};
}

}  // namespace

absl::StatusOr<std::unique_ptr<RebuiltKernels>> RebuiltKernels::Open(
    CaptureCode& recorded, const std::string& path,
    const std::vector<std::pair<std::string, std::string>>& names,
    int opt_level) {
  ASSIGN_OR_RETURN(auto code, ModuleCode::FromFile(path));
  code->AllowCompiling(opt_level);
  std::unique_ptr<RebuiltKernels> kernels(
      new RebuiltKernels(recorded, std::move(code)));
  for (const auto& [old_name, new_name] : names)
    RETURN_IF_ERROR(kernels->AddName(old_name, new_name));
  return kernels;
}

absl::Status RebuiltKernels::AddName(const std::string& old_name,
                                     const std::string& new_name) {
  const CaptureReader& capture = recorded_.capture();
  std::vector<KernelCandidate> launched;
  for (const pb::Kernel& kernel : capture.kernels()) {
    launched.push_back({kernel.symbol(), kernel.file()});
  }
  ASSIGN_OR_RETURN(const std::string old_symbol,
                   WithContext(absl::StrCat("--map-kernel: ", capture.path()),
                               FindKernelByName(old_name, launched)));
  ASSIGN_OR_RETURN(
      const std::string new_symbol,
      WithContext(
          absl::StrCat("--map-kernel: ", code_->path()),
          FindKernelByName(new_name, CandidatesOf(*code_, code_->Kernels()))));
  for (const pb::Kernel& kernel : capture.kernels()) {
    if (kernel.symbol() != old_symbol) continue;
    named_[kernel.id()] = KernelMatch{
        new_symbol, absl::StrCat("mapped to ", new_name, " by --map-kernel")};
  }
  return absl::OkStatus();
}

const absl::StatusOr<KernelMatch>& RebuiltKernels::Match(
    const RecordedLaunch& launch, const pb::Device& device, bool must_compile) {
  const auto [match, is_new] =
      matches_.try_emplace({launch.kernel->id(), device.architecture()});
  if (is_new) match->second = Find(launch, device, must_compile);
  return match->second;
}

absl::StatusOr<KernelMatch> RebuiltKernels::Find(const RecordedLaunch& launch,
                                                 const pb::Device& device,
                                                 bool must_compile) {
  const pb::Kernel& kernel = *launch.kernel;
  ASSIGN_OR_RETURN(const auto symbols, code_->KernelsFor(device, must_compile));
  if (const auto named = named_.find(kernel.id()); named != named_.end())
    return named->second;
  ASSIGN_OR_RETURN(
      KernelMatch match,
      MatchKernel({kernel.symbol(), kernel.file()},
                  CandidatesOf(*launch.code, launch.code->Kernels()),
                  CandidatesOf(*code_, symbols)));
  KernelOrigin recorded = OriginOf(*launch.code, kernel.symbol());
  if (recorded.source_file.empty()) recorded.source_file = kernel.file();
  RETURN_IF_ERROR(CheckSameModule(recorded, RivalsOf(kernel),
                                  OriginOf(*code_, match.symbol)));
  return match;
}

std::vector<KernelOrigin> RebuiltKernels::RivalsOf(const pb::Kernel& kernel) {
  const std::string function = KernelName::Of(kernel.symbol()).function;
  const CaptureReader& capture = recorded_.capture();
  const std::string& own_path = capture.modules()[kernel.module_id()].path();
  std::vector<KernelOrigin> rivals;
  for (const pb::Module& module : capture.modules()) {
    // A library that was opened twice is still one module, and a result also
    // holds the builds that replaced the recorded ones.
    if (module.path() == own_path || module.has_mixed_builds()) continue;
    const absl::StatusOr<ModuleCode*> code = recorded_.Module(module.id());
    if (!code.ok()) continue;
    for (const std::string& symbol : (*code)->Kernels()) {
      if (KernelName::Of(symbol).function == function)
        rivals.push_back(OriginOf(**code, symbol));
    }
  }
  return rivals;
}

}  // namespace omprr
