#include "replayer/report/explain_text.h"

#include <map>

#include "absl/strings/str_cat.h"
#include "replayer/report/excerpt.h"
#include "replayer/report/explain_wording.h"
#include "replayer/report/judgement_text.h"
#include "replayer/report/replay_text.h"
#include "replayer/report/wording.h"
#include "replayer/verdict/findings.h"
#include "replayer/verdict/judge.h"

namespace omprr {
namespace {

constexpr int kMostCausesShown = 40;
constexpr size_t kLongestSourceLine = 200;

class ExplanationPrinter {
 public:
  explicit ExplanationPrinter(const Printer& out) : out_(out) {}

  void PrintLaunch(const pb::Report::Row& row) {
    const pb::Report::Outcome& outcome = row.outcomes(0);
    const pb::Judgement& judgement = outcome.judgement();
    if (Passes(judgement) && !outcome.has_explanation() &&
        judgement.findings().empty())
      return;
    out_.Line(LaunchHeading(row));
    if (!outcome.has_explanation())
      return PrintExplanation(out_, judgement, "recorded", "replayed");
    if (!judgement.reason().empty()) out_.Line("  " + judgement.reason());
    const Excerpt<pb::Difference> differences = ExcerptOfDifferences(judgement);
    for (const pb::Difference* difference : differences.shown)
      out_.Line("  " + DifferenceSummary(*difference));
    if (differences.left_out > 0)
      out_.Line("  " + AndMore(differences.left_out, "variable"));
    const pb::Explanation& explanation = outcome.explanation();
    PrintCauses(row.index(), explanation);
    if (explanation.has_first_branch()) {
      out_.Line(absl::StrCat("  control flow first parts at ",
                             PlaceOf(explanation.first_branch())));
      PrintDetails(explanation.first_branch());
    }
    // The others are among the causes.
    for (const pb::Finding& finding : judgement.findings()) {
      if (!Fails(finding)) PrintFinding(out_, finding);
    }
    for (const std::string& sentence : Conclusions(explanation))
      out_.Line("  " + sentence);
    PrintNotes(out_, explanation.notes(), "  ");
  }

 private:
  static std::string Heading(const pb::Cause& cause) {
    return absl::StrCat(
        "  ", PlaceOf(cause), cause.has_line() ? ": " : "", CauseWords(cause),
        cause.confirmed()                    ? " (confirmed)"
        : cause.kind() == pb::Cause::UNKNOWN ? ""
                                             : " (not confirmed)");
  }

  void PrintDetails(const pb::Cause& cause) const {
    if (cause.has_source())
      out_.Line("    | " + cause.source().substr(0, kLongestSourceLine));
    out_.Line("    " + cause.text());
    if (!cause.results().empty()) out_.Line("    " + ExampleOf(cause));
  }

  void PrintCauses(uint64_t launch, const pb::Explanation& explanation) {
    std::string headings;
    for (const pb::Cause& cause : explanation.causes())
      absl::StrAppend(&headings, Heading(cause), cause.operation());
    const auto [first, is_new] =
        launches_by_causes_.try_emplace(headings, launch);
    if (!is_new && explanation.causes_size() > 0 &&
        explanation.causes(0).has_line())
      return out_.Line(
          absl::StrCat("  the causes are those of launch ", first->second));
    std::map<pb::Cause::Kind, const pb::Cause*> remedies;
    int count = 0;
    for (const pb::Cause& cause : explanation.causes()) {
      if (!cause.remedy().empty()) remedies.emplace(cause.kind(), &cause);
      if (++count > kMostCausesShown) continue;
      out_.Line(Heading(cause));
      PrintDetails(cause);
    }
    if (count > kMostCausesShown)
      out_.Line("  " + AndMore(count - kMostCausesShown, "cause"));
    for (const auto& [kind, cause] : remedies)
      out_.Line(absl::StrCat("  remedy for ", CauseWords(*cause), ": ",
                             cause->remedy()));
  }

  const Printer& out_;
  std::map<std::string, uint64_t> launches_by_causes_;
};

}  // namespace

void PrintExplainText(const Printer& out, const pb::Report& report) {
  if (report.launches().empty()) return;
  ExplanationPrinter printer(out);
  for (const pb::Report::Row& row : report.launches()) printer.PrintLaunch(row);
  PrintReplayEnding(out, report);
  out.Line(ExplainSummary(report));
}

}  // namespace omprr
