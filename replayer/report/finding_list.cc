#include "replayer/report/finding_list.h"

#include <map>
#include <tuple>

#include "absl/strings/str_cat.h"
#include "base/file.h"
#include "base/text.h"

namespace omprr {

std::vector<ListedFinding> ListFindings(const pb::Report& report) {
  std::vector<ListedFinding> list;
  std::map<
      std::tuple<std::string, std::string, std::string, uint32_t, bool, bool>,
      size_t>
      positions;
  for (const pb::Report::Row& row : report.launches()) {
    for (const pb::Report::Outcome& outcome : row.outcomes()) {
      for (const pb::Finding& finding : outcome.judgement().findings()) {
        const auto [position, is_new] = positions.try_emplace(
            {finding.kind(), finding.variable(),
             finding.has_line() ? finding.file() : row.kernel().symbol(),
             finding.line(), finding.is_error(),
             finding.has_expected_because()},
            list.size());
        if (is_new) list.push_back({&finding, &row, 1, row.index()});
        ListedFinding& listed = list[position->second];
        listed.launches +=
            std::exchange(listed.last_launch, row.index()) != row.index();
      }
    }
  }
  return list;
}

std::string SeverityName(const pb::Finding& finding) {
  return finding.is_error() ? "error" : "warning";
}

std::string FindingLine(const pb::Finding& finding) {
  return absl::StrCat(
      !finding.has_line()
          ? ""
          : absl::StrCat(finding.is_near() ? "near " : "",
                         Basename(finding.file()), ":", finding.line(), ": "),
      SeverityName(finding), ": ", finding.kind(), ": ", finding.text(),
      finding.has_expected_because()
          ? absl::StrCat(" (expected: ", finding.expected_because(), ")")
          : "");
}

std::string FindingsSummary(const pb::Report& report) {
  uint64_t errors = 0;
  uint64_t warnings = 0;
  uint64_t expected = 0;
  for (const ListedFinding& listed : ListFindings(report)) {
    ++(listed.finding->has_expected_because() ? expected
       : listed.finding->is_error()           ? errors
                                              : warnings);
  }
  if (errors + warnings + expected == 0 && !report.was_sanitized()) return "";
  return absl::StrCat("found ", Counted(errors, "error"), " and ",
                      Counted(warnings, "warning"),
                      expected == 0 ? ""
                                    : absl::StrCat(", and ", Grouped(expected),
                                                   " that the policy expects"));
}

}  // namespace omprr
