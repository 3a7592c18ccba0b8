#include "replayer/explain/causes/policy_writer.h"

#include <re2/re2.h>

#include <algorithm>
#include <cmath>

#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "base/file.h"
#include "formats/image/kernel_name.h"
#include "replayer/report/names.h"

namespace omprr {
namespace {

constexpr uint64_t kMostUlp = 64;
// A relative limit this much wider than the error against the array's scale
// comes from values near zero, and would let the large ones off too lightly.
constexpr double kWidestRelative = 16;
// Another run adds in another order again.
constexpr int kRoomForOrder = 4;
constexpr size_t kMostCausesNamed = 4;

// Up to two digits, with room for a relative error's own rounding.
std::string RoundedUp(double limit) {
  const double unit = std::pow(10, std::floor(std::log10(limit)) - 1);
  return absl::StrFormat(
      "%.2g",
      limit == 0 ? 0 : (std::floor(limit / unit * (1 + 1e-9)) + 1) * unit);
}

std::string Quoted(std::string_view text) {
  return absl::StrCat("\"", absl::Utf8SafeCEscape(text), "\"");
}

// It has no line number, so that it survives an edit above the kernel.
std::string PatternFor(std::string function) {
  static const LazyRE2 kSpecial = {R"([.[\\()*+?{|^$])"};
  RE2::GlobalReplace(&function, *kSpecial, R"(\\\0)");
  return absl::StrCat("^", function, "_l[0-9]+(_[0-9]+)?$");
}

}  // namespace

void PolicyWriter::Add(const pb::Kernel& kernel, const KernelPosition& position,
                       const pb::Report::Outcome& outcome) {
  const pb::Explanation& explanation = outcome.explanation();
  for (const pb::Explanation::Variable& variable : explanation.variables()) {
    if (!variable.within_rounding()) continue;
    Rule& rule = rules_[{KernelName::Of(kernel.symbol()).function,
                         position.count > 1 ? position.number : 0,
                         outcome.device().backend(), variable.name()}];
    rule.ulp = std::max(rule.ulp, variable.needed().ulp());
    rule.absolute = std::max(rule.absolute, variable.needed().absolute());
    rule.relative = std::max(rule.relative, variable.needed().relative());
    rule.scale = std::max(rule.scale, variable.scale());
    for (const pb::Cause& cause : explanation.causes()) {
      if (!cause.confirmed()) continue;
      rule.has_order |= cause.kind() == pb::Cause::REDUCTION_ORDER ||
                        cause.kind() == pb::Cause::ATOMIC_ORDER;
      rule.causes.insert(absl::StrCat(CauseKindName(cause.kind()), " in ",
                                      Basename(cause.file())));
    }
  }
}

std::string PolicyWriter::Limit(const Rule& rule) {
  const int room = rule.has_order ? kRoomForOrder : 1;
  if (rule.ulp <= kMostUlp) return absl::StrCat("ulp: ", rule.ulp * room);
  if (rule.relative * rule.scale <= kWidestRelative * rule.absolute)
    return "relative: " + RoundedUp(rule.relative * room);
  return "absolute: " + RoundedUp(rule.absolute * room);
}

std::string PolicyWriter::Text() const {
  std::string text =
      "# Written by `omprr explain`. Each rule covers a difference that was "
      "measured to lie within rounding.\n";
  for (const auto& [key, rule] : rules_) {
    const auto& [function, position, backend, variable] = key;
    std::vector<std::string> causes(rule.causes.begin(), rule.causes.end());
    causes.resize(std::min(causes.size(), kMostCausesNamed));
    const std::string readable = ReadableFunction(function);
    if (readable != function) absl::StrAppend(&text, "\n# ", Quoted(readable));
    absl::StrAppend(
        &text, "\nrule {\n  kernel: ", Quoted(PatternFor(function)),
        position == 0 ? "" : absl::StrCat("\n  position: ", position),
        "\n  device: ", Quoted(backend), "\n  variable: ", Quoted(variable),
        "\n  ", Limit(rule), "\n  reason: ",
        Quoted(absl::StrCat("rounding", causes.empty() ? "" : ", from ",
                            absl::StrJoin(causes, ", "))),
        "\n}\n");
  }
  return text;
}

}  // namespace omprr
