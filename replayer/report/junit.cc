#include "replayer/report/junit.h"

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "replayer/report/markup.h"
#include "replayer/report/wording.h"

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

std::string DifferenceLines(const Comparison::Cell& cell) {
  std::string lines;
  for (const pb::Difference& difference : cell.differences) {
    absl::StrAppend(&lines, Escaped(difference.variable()));
    if (difference.has_kind()) lines += ": " + KindWords(difference.kind());
    lines += '\n';
    for (const DifferenceFact& fact : FactsOf(difference)) {
      absl::StrAppend(&lines, "  ", fact.name, ": ", Escaped(fact.value), "\n");
    }
  }
  return lines;
}

void AddLaunch(const Comparison::Column& column, const Comparison::Row& row,
               const Comparison::Cell& cell, Cases& suite) {
  const std::string message =
      Outcome(cell) + (cell.reason.empty() ? "" : ": " + Escaped(cell.reason));
  std::string content;
  if (cell.verdict == pb::SKIPPED) {
    ++suite.skipped;
    content = absl::StrFormat(R"(<skipped message="%s"/>)", message);
  } else if (!cell.passes()) {
    const bool is_failure =
        cell.verdict == pb::DIFFERENT || cell.verdict == pb::NONDETERMINISTIC;
    ++(is_failure ? suite.failures : suite.errors);
    content = absl::StrFormat(R"(<%1$s type="%2$s" message="%3$s">%4$s</%1$s>)",
                              is_failure ? "failure" : "error", Outcome(cell),
                              message, DifferenceLines(cell));
  } else if (cell.verdict != pb::IDENTICAL) {
    content = absl::StrCat("<system-out>", message, "\n", DifferenceLines(cell),
                           "</system-out>");
  }
  AddCase(column.title,
          absl::StrCat(KernelTitle(row.kernel), " launch ", row.index,
                       row.label.empty() ? "" : " in " + row.label),
          content, suite);
}

Cases ProblemCases(const std::vector<std::string>& problems) {
  Cases suite;
  for (const std::string& problem : problems) {
    ++suite.errors;
    AddCase("problems", absl::StrCat("problem ", suite.errors),
            absl::StrFormat(R"(<error type="problem" message="%s"/>)",
                            Escaped(problem)),
            suite);
  }
  return suite;
}

}  // namespace

std::string JunitReport(const Comparison& comparison) {
  Cases all;
  for (size_t column = 0; column < comparison.columns.size(); ++column) {
    Cases suite;
    for (const Comparison::Row& row : comparison.rows) {
      AddLaunch(comparison.columns[column], row, row.cells[column], suite);
    }
    AddSuite(comparison.columns[column].title, suite, all);
  }
  if (!comparison.problems.empty()) {
    AddSuite("problems", ProblemCases(comparison.problems), all);
  }
  return absl::StrCat(
      "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites ",
      Attributes("omprr compare", all), ">\n", all.xml, "</testsuites>\n");
}

}  // namespace omprr
