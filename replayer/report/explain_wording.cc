#include "replayer/report/explain_wording.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "base/file.h"
#include "base/text.h"
#include "replayer/report/excerpt.h"
#include "replayer/report/names.h"
#include "replayer/report/wording.h"
#include "replayer/verdict/judge.h"

namespace omprr {
namespace {

// "0.5 * 3 + 1", "exp(0.5)"
std::string Expression(const pb::Cause& cause) {
  const std::string& operation = cause.operation();
  const auto& operands = cause.operands();
  const bool is_infix =
      operation.size() == 2 * static_cast<size_t>(operands.size()) - 1 &&
      operation.starts_with('a') && operation[2] == 'b';
  if (operation.starts_with("to "))
    return absl::StrCat(absl::StrJoin(operands, ""), " ", operation);
  if (!is_infix)
    return absl::StrCat(operation, "(", absl::StrJoin(operands, ", "), ")");
  std::string text = operands[0];
  for (int i = 1; i < operands.size(); ++i)
    absl::StrAppend(&text, " ", operation.substr(2 * i - 1, 1), " ",
                    operands[i]);
  return text;
}

std::string RoundingOf(const pb::Explanation::Variable& variable) {
  std::string text = variable.name();
  if (!variable.has_within_rounding()) {
    text += variable.has_spread()
                ? " is too sensitive to rounding to tell a bug from it"
                : ": how far rounding can move it could not be measured";
  } else {
    text += variable.within_rounding() ? " is within rounding"
                                       : " is beyond rounding";
  }
  if (!variable.has_spread()) return text;
  absl::StrAppendFormat(&text, ": it differs by up to %.2g, and ",
                        variable.difference());
  if (variable.spread() == 0) return text + "rounding does not move it";
  absl::StrAppendFormat(&text, "rounding alone moves it by up to %.2g",
                        variable.spread());
  if (variable.has_significant_digits())
    absl::StrAppend(
        &text, ", which leaves ",
        Counted(variable.significant_digits(), "significant digit"));
  return text;
}

}  // namespace

std::string PlaceOf(const pb::Cause& cause) {
  if (!cause.has_line()) return "";
  return absl::StrCat(Basename(cause.file()), ":", cause.line(),
                      cause.function().empty() ? "" : " in ", cause.function());
}

std::string CauseWords(const pb::Cause& cause) {
  if (cause.kind() == pb::Cause::NON_FINITE) return "first NaN or infinity";
  if (cause.kind() == pb::Cause::UNKNOWN) return "unknown cause";
  return absl::StrReplaceAll(CauseKindName(cause.kind()), {{"_", " "}});
}

std::string ExampleOf(const pb::Cause& cause) {
  if (cause.results().empty()) return "";
  return absl::StrCat(
      Expression(cause), " is ",
      absl::StrJoin(cause.results(), ", and ",
                    [](std::string* out, const pb::Cause::Result& result) {
                      absl::StrAppend(out, result.value(), " on ",
                                      result.side());
                    }));
}

std::vector<std::string> Conclusions(const pb::Explanation& explanation) {
  std::vector<std::string> sentences;
  if (explanation.has_accounts_for_all()) {
    sentences.emplace_back(
        explanation.accounts_for_all()
            ? "that accounts for all of the difference"
            : "that does not account for all of the difference");
  }
  const size_t shown =
      std::min<size_t>(explanation.variables_size(), kMostVariablesShown);
  std::vector<const pb::Explanation::Variable*> variables(
      explanation.variables().pointer_begin(),
      explanation.variables().pointer_end());
  std::ranges::sort(variables, {}, [](const auto* variable) {
    return std::pair(variable->within_rounding(), variable->name());
  });
  for (size_t i = 0; i < shown; ++i)
    sentences.push_back(RoundingOf(*variables[i]));
  if (shown < variables.size())
    sentences.push_back(AndMore(variables.size() - shown, "variable"));
  return sentences;
}

std::string ExplainSummary(const pb::Report& report) {
  uint64_t differing = 0;
  uint64_t accounted = 0;
  uint64_t rounding = 0;
  uint64_t doubted = 0;
  bool has_explanation = false;
  for (const pb::Report::Row& row : report.launches()) {
    const pb::Report::Outcome& outcome = row.outcomes(0);
    const bool fails =
        !Passes(outcome.judgement()) && !IsVerified(outcome.judgement());
    has_explanation |= outcome.has_explanation();
    differing += fails && outcome.has_explanation();
    doubted += fails && !outcome.has_explanation();
    accounted += outcome.explanation().accounts_for_all();
    rounding += outcome.explanation().within_rounding();
  }
  if (differing > 0) {
    return absl::StrCat(
        "explained ", Grouped(accounted), " of ",
        Counted(differing, "differing launch", "differing launches"),
        " in full; ", Grouped(rounding), " within rounding");
  }
  if (has_explanation) return "no launch differs";
  return doubted > 0 ? "there is nothing to trace: the launches that do not "
                       "pass have their reasons above"
                     : "there is nothing to explain: no launch differs, and "
                       "none makes a NaN or an infinity";
}

}  // namespace omprr
