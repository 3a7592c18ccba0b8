#include "replayer/explain/explanation.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "base/status_macros.h"
#include "formats/capture/capture_writer.h"
#include "formats/image/kernel_name.h"
#include "runtime/kernel_filter.h"

namespace omprr {
namespace {

// Those that no two libraries round alike. Each also has a float form.
constexpr std::string_view kInexactFunctions[] = {
    "acos",   "acosh",  "asin", "asinh", "atan",  "atan2", "atanh", "cbrt",
    "cos",    "cosh",   "erf",  "erfc",  "exp",   "exp10", "exp2",  "expm1",
    "hypot",  "lgamma", "log",  "log10", "log1p", "log2",  "pow",   "sin",
    "sincos", "sinh",   "tan",  "tanh",  "tgamma"};

// Only a CPU image shows, by its imports, what the code calls.
std::string RoundingHint(const ModuleCode& code) {
  std::vector<std::string> functions;
  bool reduces = false;
  bool knows_imports = false;
  for (const ModuleCode::Image& image : code.images()) {
    if (image.description.backend != "host") continue;
    knows_imports = true;
    for (const std::string& name : image.layout.imports) {
      reduces |= name.starts_with("__kmpc_reduce");
      if (std::ranges::any_of(
              kInexactFunctions, [&](std::string_view function) {
                return name == function || name == absl::StrCat(function, "f");
              })) {
        functions.push_back(name);
      }
    }
  }
  std::string hint =
      "usually a*b+c fused on only one side; build with -ffp-contract=off, as "
      "`omprr flags --reproducible` does";
  if (!functions.empty() || !knows_imports) {
    absl::StrAppend(
        &hint, ". Each maths library rounds ",
        knows_imports ? absl::StrJoin(functions, ", ")
                      : "exp, sin and the like",
        " in its own way, which no flag removes; allow a few ULP in a policy");
  }
  if (reduces || !knows_imports) {
    absl::StrAppend(&hint,
                    ". A reduction adds in an order that depends on the teams "
                    "and threads; give the result of "
                    "any such reduction a tolerance in a policy");
  }
  return hint;
}

std::string Hint(const LaunchPlan& plan, const pb::Difference& difference) {
  switch (difference.kind()) {
    case pb::Difference::PADDING:
      return "only struct padding differs, which C leaves undefined; name the "
             "padding, or clear the struct first";
    case pb::Difference::NAN_BITS:
      return "both sides have a NaN, and processors give NaNs different bits; "
             "set nans_equal in a policy";
    case pb::Difference::SIGN_OF_ZERO:
      return "usually -ffast-math or -fno-signed-zeros, or fmin and fmax of "
             "two zeros; build with "
             "-fsigned-zeros, or set ulp: 0 in a policy";
    case pb::Difference::FLUSHED_SUBNORMAL:
      return "one side flushes subnormals to zero; build without -ffast-math "
             "and with -fdenormal-fp-math=ieee. "
             "NVIDIA's atomic float additions always flush";
    case pb::Difference::ROUNDING:
      return RoundingHint(*plan.recorded_code);
    case pb::Difference::GROSS:
      return "too large for rounding alone: changed code, a race, "
             "uninitialised memory, a dependence on the "
             "number of threads, or rounding that cancellation has magnified";
    case pb::Difference::UNTYPED:
      return "the type is unknown; build with -g and a host target, or give "
             "the type in a policy";
  }
  return "";
}

}  // namespace

std::string KindName(pb::Difference::Kind kind) {
  return absl::AsciiStrToLower(pb::Difference::Kind_Name(kind));
}

void AddHints(const LaunchPlan& plan,
              std::vector<pb::Difference>& differences) {
  for (pb::Difference& difference : differences)
    difference.set_hint(Hint(plan, difference));
}

std::string NameLaunch(uint64_t index, const pb::Kernel& kernel) {
  return absl::StrCat("launch ", index, " (",
                      KernelName::Of(kernel.symbol()).Readable(), ", ",
                      SourceLocation(kernel), ")");
}

absl::Status Headlines::AddReference(CaptureReader& capture,
                                     const LaunchPlan& plan,
                                     const std::string& device) {
  if (!plan.expected.has_value()) return absl::OkStatus();
  for (const pb::Outputs::Change& change : plan.expected->changes()) {
    const LaunchPlan::Variable& variable = plan.variables[change.region()];
    const pb::Contents& before =
        plan.inputs.regions(change.region()).contents();
    if (variable.type == nullptr) continue;
    const Type& element_type = ElementOf(*variable.type);
    if (element_type.is_address() ||
        (element_type.is_number() && element_type.kind != Type::Kind::kFloat)) {
      continue;
    }
    for (uint64_t i = 0;
         i < ChunkCount(before.size()) && !non_finite_.has_value(); ++i) {
      if (ChunkIdAt(before, i) == ChunkIdAt(change.contents(), i)) continue;
      const int64_t start = i * kChunkSize - variable.origin;
      ASSIGN_OR_RETURN(const std::string_view after,
                       capture.ReadChunk(change.contents(), i));
      if (!FindNewNonFinite(*variable.type, start, {}, after).has_value())
        continue;
      // Few chunks get this far, and need what they held before.
      const std::string copy(after);
      ASSIGN_OR_RETURN(const std::string_view old,
                       capture.ReadChunk(before, i));
      if (const std::optional<int64_t> element =
              FindNewNonFinite(*variable.type, start, old, copy)) {
        const pb::Launch& launch = plan.entry->launch;
        NoteNonFinite(
            NameLaunch(launch.index(), capture.kernels()[launch.kernel_id()]),
            device, variable.name, *element);
      }
    }
  }
  return absl::OkStatus();
}

void Headlines::NoteNonFinite(const std::string& launch,
                              const std::string& device,
                              const std::string& variable, int64_t index) {
  if (non_finite_.has_value()) return;
  non_finite_ = absl::StrCat("first NaN or infinity: ", launch, " on ", device,
                             ", in ", variable, "[", index, "]");
}

void Headlines::Add(uint64_t index, const pb::Kernel& kernel,
                    const std::string& device, pb::Verdict verdict, bool passes,
                    const std::vector<pb::Difference>& differences) {
  if (verdict != pb::DIFFERENT && verdict != pb::NONDETERMINISTIC) return;
  for (const pb::Difference& difference : differences) {
    if (difference.has_first_non_finite_index()) {
      NoteNonFinite(NameLaunch(index, kernel), device, difference.variable(),
                    difference.first_non_finite_index());
    }
    if (!passes && !divergence_.has_value() &&
        difference.beyond_tolerance() > 0 &&
        !difference.has_expected_because()) {
      divergence_ =
          absl::StrCat("first divergence: ", NameLaunch(index, kernel), " on ",
                       device, ", in ", difference.variable(), " (",
                       verdict == pb::DIFFERENT ? KindName(difference.kind())
                                                : "nondeterministic",
                       ")");
    }
  }
}

std::vector<std::string> Headlines::sentences() const {
  std::vector<std::string> sentences;
  for (const std::optional<std::string>& sentence :
       {divergence_, non_finite_}) {
    if (sentence.has_value()) sentences.push_back(*sentence);
  }
  return sentences;
}

}  // namespace omprr
