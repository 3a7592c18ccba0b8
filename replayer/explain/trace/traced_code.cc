#include "replayer/explain/trace/traced_code.h"

#include <charconv>

#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "base/file.h"
#include "base/status_macros.h"
#include "base/toolchain.h"
#include "replayer/explain/trace/protocol.h"
#include "replayer/plan/code/workshop.h"
#include "runtime/backends.h"

namespace omprr {
namespace {

// Returns the latest version of LLVM among them.
int AddUnits(const ImageLayout& layout, pb::TraceJob& job) {
  int latest = 0;
  for (const auto& [key, symbol] : layout.symbols) {
    std::string_view name = key;
    if (!absl::ConsumePrefix(&name, OMPRR_BITCODE_PREFIX)) continue;
    int version = 0;
    std::from_chars(name.begin(), name.end(), version);
    latest = std::max(latest, version);
    job.add_units(std::string(symbol.bytes));
  }
  return latest;
}

std::vector<std::string> TargetFlags(const BackendTraits& backend,
                                     std::string_view architecture) {
  const std::string target = absl::StrCat("--target=", backend.triple);
  switch (backend.toolchain) {
    case BackendTraits::Toolchain::kCuda:
      return {target, "-nogpulib", absl::StrCat("-march=", architecture)};
    case BackendTraits::Toolchain::kRocm:
      return {target, "-nogpulib", absl::StrCat("-mcpu=", architecture)};
    case BackendTraits::Toolchain::kNative:
      break;
  }
  return {target, "-fPIC"};
}

}  // namespace

absl::StatusOr<TracedCode> TraceKernel(const ImageLayout& layout,
                                       std::string_view backend,
                                       std::string_view architecture,
                                       pb::TraceJob job,
                                       const std::string& folder) {
  const int version = AddUnits(layout, job);
  if (job.units().empty())
    return absl::NotFoundError(
        "build with `omprr flags --explain`, and record again");
  const std::string clang = FindClang(version);
  if (clang.empty()) {
    return absl::NotFoundError(absl::StrCat(
        "put clang-", version, " on PATH, or name it in OMPRR_CLANG"));
  }
  ASSIGN_OR_RETURN(const Workshop workshop, Workshop::Create());
  RETURN_IF_ERROR(workshop.Write("job.pb", job.SerializeAsString()).status());
  ASSIGN_OR_RETURN(const std::string source,
                   workshop.Write("job.c", "#include <hook.c>\n"));
  std::vector<std::string> command =
      TargetFlags(TraitsOf(backend), architecture);
  command.insert(command.begin(), clang);
  command.insert(
      command.end(),
      {"-O2", "-w", "-fno-crash-diagnostics", "-ffreestanding",
       "-ffp-contract=off", "-fno-math-errno",
       "-fpass-plugin=" + folder + "/libomprr_explain.so", "-I", folder,
       "-emit-llvm", "-c", source, "-o", workshop.PathOf("unused.bc")});
  RETURN_IF_ERROR(workshop.Run(std::move(command)));

  TracedCode traced;
  const absl::StatusOr<std::string> listing =
      ReadFile(workshop.PathOf("listing.pb"));
  if (!listing.ok() || !traced.listing.ParseFromString(*listing)) {
    return absl::NotFoundError(absl::StrCat("omprr has no plugin for ", clang,
                                            "; name Clang ", version,
                                            " in OMPRR_CLANG"));
  }
  if (traced.listing.has_error())
    return absl::NotFoundError(traced.listing.error());
  ASSIGN_OR_RETURN(traced.bitcode, ReadFile(workshop.PathOf("traced.bc")));
  return traced;
}

}  // namespace omprr
