#include "replayer/explain/hints.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "runtime/backends.h"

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
    if (!IsCpu(image.description.backend)) continue;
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

std::string Hint(const ModuleCode& code, const pb::Difference& difference) {
  switch (difference.kind()) {
    case pb::Difference::PADDING:
      return "only padding differs, which holds no value";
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
      return RoundingHint(code);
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

void AddHints(const ModuleCode& code,
              std::vector<pb::Difference>& differences) {
  for (pb::Difference& difference : differences)
    difference.set_hint(Hint(code, difference));
}

}  // namespace omprr
