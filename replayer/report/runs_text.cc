#include "replayer/report/runs_text.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "base/text.h"
#include "replayer/report/names.h"

namespace omprr {
namespace {

std::string Place(const pb::Report::Row& row) {
  return absl::StrCat(
      NameLaunch(row.index(), row.kernel()), ", launch ", row.ordinal(),
      " of its kernel",
      row.has_rank() ? absl::StrCat(", on rank ", row.rank()) : "");
}

std::string HowToCapture(const pb::Report::Row& row) {
  return absl::StrCat(row.has_rank() ? "to capture it, start each rank with: "
                                     : "to capture it: ",
                      row.record_command());
}

void PrintLines(const Printer& out, const std::vector<std::string>& lines) {
  for (const std::string& line : lines)
    out.Line(&line == lines.data() ? line : "  " + line);
}

}  // namespace

std::vector<std::string> DivergenceLines(const pb::Report::Row& row) {
  return {"first divergence: " + Place(row),
          row.outcomes(0).judgement().reason(), HowToCapture(row)};
}

std::vector<std::string> NonFiniteLines(const pb::Report::NonFinite& found) {
  std::vector<std::string> counts;
  if (found.nans() > 0) counts.push_back(Counted(found.nans(), "NaN"));
  if (found.infinities() > 0)
    counts.push_back(Counted(found.infinities(), "infinity", "infinities"));
  return {"first NaN or infinity: " + Place(found.launch()),
          absl::StrCat(
              found.variable(), " has ", absl::StrJoin(counts, " and "),
              found.is_input() ? " before" : " after", " it, in ",
              found.is_in_both_runs() ? "both runs" : found.launch().run()),
          HowToCapture(found.launch())};
}

const pb::Report::NonFinite* FirstNonFinite(const pb::Report& report) {
  const pb::Report::NonFinite* first = nullptr;
  for (const pb::Report::RunPair& pair : report.pairs()) {
    const pb::Report::NonFinite& found = pair.first_non_finite();
    if (pair.has_first_non_finite() &&
        (first == nullptr ||
         std::pair(found.is_input(), found.launch().index()) <
             std::pair(first->is_input(), first->launch().index()))) {
      first = &found;
    }
  }
  return first;
}

uint64_t WithinToleranceBySummaries(const pb::Report& report) {
  uint64_t count = 0;
  for (const pb::Report::RunPair& pair : report.pairs())
    count += pair.within_tolerance();
  return count;
}

std::string RunsSummary(const pb::Report& report) {
  std::vector<std::string_view> titles;
  for (const pb::Report::Column& column : report.columns())
    titles.push_back(column.title());
  std::string text = absl::StrCat(
      "verified ", Grouped(report.verified()), " of ",
      Counted(report.total(), "launch", "launches"),
      report.pairs_size() > 1 ? " of " + Counted(report.pairs_size(), "rank")
                              : "",
      titles.empty() ? "" : " on ", absl::StrJoin(titles, " and "));
  if (const uint64_t count = WithinToleranceBySummaries(report); count > 0) {
    absl::StrAppend(&text, "; ", Grouped(count),
                    " within tolerance as far as summaries show");
  }
  uint64_t excused = 0;
  for (const pb::Report::RunPair& pair : report.pairs())
    excused += pair.excused();
  if (excused > 0)
    absl::StrAppend(&text, "; the policy expects or skips ", Grouped(excused));
  return text;
}

void PrintRunsText(const Printer& out, const pb::Report& report) {
  constexpr int kMostRanks = 4;
  const int shown = std::min(report.launches_size(), kMostRanks);
  for (int i = 0; i < shown; ++i)
    PrintLines(out, DivergenceLines(report.launches(i)));
  if (shown < report.launches_size()) {
    out.Line(absl::StrCat("and on ",
                          Counted(report.launches_size() - shown, "more rank"),
                          ", which --json lists"));
  }
  if (const pb::Report::NonFinite* found = FirstNonFinite(report))
    PrintLines(out, NonFiniteLines(*found));
  out.Line(RunsSummary(report));
}

}  // namespace omprr
