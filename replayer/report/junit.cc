#include "replayer/report/junit.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "replayer/report/excerpt.h"
#include "replayer/report/finding_list.h"
#include "replayer/report/kernel_summary.h"
#include "replayer/report/markup.h"
#include "replayer/report/names.h"
#include "replayer/report/runs_text.h"
#include "replayer/report/wording.h"
#include "replayer/verdict/judge.h"

namespace omprr {
namespace {

// Some elements, and the cases that they hold.
struct Cases {
  std::string xml;
  size_t tests = 0;
  size_t failures = 0;
  size_t errors = 0;
  size_t skipped = 0;
};

std::string Attributes(const std::string& name, const Cases& cases) {
  return absl::StrFormat(
      R"(name="%s" tests="%d" failures="%d" errors="%d" skipped="%d")",
      Escaped(name), cases.tests, cases.failures, cases.errors, cases.skipped);
}

void AddSuite(const std::string& name, const Cases& suite, Cases& all) {
  absl::StrAppend(&all.xml, "  <testsuite ", Attributes(name, suite), ">\n",
                  suite.xml, "  </testsuite>\n");
  all.tests += suite.tests;
  all.failures += suite.failures;
  all.errors += suite.errors;
  all.skipped += suite.skipped;
}

void AddCase(const std::string& group, const std::string& name,
             const std::string& content, Cases& suite) {
  ++suite.tests;
  absl::StrAppendFormat(
      &suite.xml, "    <testcase classname=\"%s\" name=\"%s\">%s</testcase>\n",
      Escaped(group), Escaped(name), content);
}

std::string DifferenceLines(const pb::Judgement& judgement) {
  std::string lines;
  const Excerpt<pb::Difference> differences = ExcerptOfDifferences(judgement);
  for (const pb::Difference* difference : differences.shown) {
    absl::StrAppend(&lines, Escaped(difference->variable()));
    if (difference->has_kind()) lines += ": " + KindWords(difference->kind());
    lines += '\n';
    for (const DifferenceFact& fact : FactsOf(*difference)) {
      absl::StrAppend(&lines, "  ", fact.name, ": ", Escaped(fact.value), "\n");
    }
  }
  if (differences.left_out > 0)
    lines += AndMore(differences.left_out, "variable") + "\n";
  return lines;
}

std::string NoteLines(const pb::Judgement& judgement) {
  std::string lines;
  const Excerpt<std::string> notes = ExcerptOfNotes(judgement.notes());
  for (const std::string* note : notes.shown) {
    absl::StrAppend(&lines, "note: ", Escaped(*note), "\n");
  }
  if (notes.left_out > 0) lines += AndMore(notes.left_out, "note") + "\n";
  return lines;
}

void AddLaunch(const pb::Report::Column& column, const pb::Report::Row& row,
               const pb::Judgement& judgement, Cases& suite) {
  const std::string standing = StandingWords(Standing::Of(judgement));
  const std::string message =
      standing +
      (judgement.reason().empty() ? "" : ": " + Escaped(judgement.reason()));
  std::string details = DifferenceLines(judgement);
  for (const pb::Finding& finding : judgement.findings())
    absl::StrAppend(&details, Escaped(FindingLine(finding)), "\n");
  details += NoteLines(judgement);
  const std::string output =
      absl::StrCat("<system-out>", message, "\n", details, "</system-out>");
  std::string content;
  if (judgement.verdict() == pb::SKIPPED) {
    ++suite.skipped;
    content = absl::StrFormat(R"(<skipped message="%s"/>)", message);
    if (!details.empty()) content += output;
  } else if (!Passes(judgement)) {
    const bool is_failure = Diverges(judgement) || HasErrors(judgement);
    ++(is_failure ? suite.failures : suite.errors);
    content = absl::StrFormat(R"(<%1$s type="%2$s" message="%3$s">%4$s</%1$s>)",
                              is_failure ? "failure" : "error", standing,
                              message, details);
  } else if (judgement.verdict() != pb::IDENTICAL || !details.empty()) {
    content = output;
  }
  AddCase(column.title(),
          absl::StrCat(KernelTitle(row.kernel()), " launch ", row.index(),
                       row.label().empty() ? "" : " in " + row.label()),
          content, suite);
}

Cases ProblemCases(const pb::Report& report) {
  Cases suite;
  for (const std::string& problem : report.problems()) {
    ++suite.errors;
    AddCase("problems", absl::StrCat("problem ", suite.errors),
            absl::StrFormat(R"(<error type="problem" message="%s"/>)",
                            Escaped(problem)),
            suite);
  }
  return suite;
}

void AddColumns(const pb::Report& report, Cases& all) {
  for (int column = 0; column < report.columns_size(); ++column) {
    Cases suite;
    for (const pb::Report::Row& row : report.launches()) {
      AddLaunch(report.columns(column), row, JudgementAt(row, column), suite);
    }
    AddSuite(report.columns(column).title(), suite, all);
  }
}

// A case for each pair of runs.
void AddRuns(const pb::Report& report, Cases& all) {
  Cases suite;
  for (const pb::Report::RunPair& pair : report.pairs()) {
    std::string content;
    for (const pb::Report::Row& row : report.launches()) {
      if (std::ranges::count(pair.files(), row.run()) == 0) continue;
      const std::vector<std::string> lines = DivergenceLines(row);
      ++suite.failures;
      content = absl::StrFormat(
          "<failure type=\"different\" message=\"%s\">%s\n%s</failure>",
          Escaped(lines[0]), Escaped(lines[1]), Escaped(lines[2]));
    }
    if (pair.has_first_non_finite()) {
      absl::StrAppend(
          &content, "<system-out>",
          Escaped(absl::StrJoin(NonFiniteLines(pair.first_non_finite()), "; ")),
          "</system-out>");
    }
    AddCase("runs", absl::StrJoin(pair.files(), " and "), content, suite);
  }
  AddSuite(RunsSummary(report), suite, all);
}

}  // namespace

std::string JunitReport(const pb::Report& report) {
  Cases all;
  (report.command() == pb::Report::COMPARE_RUNS ? AddRuns : AddColumns)(report,
                                                                        all);
  if (!report.problems().empty()) {
    AddSuite("problems", ProblemCases(report), all);
  }
  return absl::StrCat(
      "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites ",
      Attributes("omprr compare", all), ">\n", all.xml, "</testsuites>\n");
}

}  // namespace omprr
