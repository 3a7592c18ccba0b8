#include "replayer/report/html.h"

#include <algorithm>
#include <map>
#include <span>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "base/text.h"
#include "replayer/report/finding_list.h"
#include "replayer/report/history_table.h"
#include "replayer/report/html_parts.h"
#include "replayer/report/kernel_summary.h"
#include "replayer/report/markup.h"
#include "replayer/report/mismatch_list.h"
#include "replayer/report/wording.h"
#include "replayer/verdict/exit_status.h"

namespace omprr {
namespace {

constexpr size_t kMaxKernels = 500;
constexpr size_t kMaxFindings = 200;

// The reference comes first.
std::vector<const pb::Report::Column*> AllColumns(const pb::Report& report) {
  std::vector<const pb::Report::Column*> columns = {&report.reference()};
  for (const pb::Report::Column& column : report.columns())
    columns.push_back(&column);
  return columns;
}

std::string Title(const pb::Report& report,
                  const std::vector<KernelSummary>& kernels) {
  const bool passes = report.exit_status() == kExitSuccess &&
                      report.problems().empty() &&
                      std::ranges::all_of(kernels, &KernelSummary::passes);
  std::string html = absl::StrCat("<h1>omprr comparison <span class=\"badge ",
                                  passes ? "good\">✓ passed" : "bad\">✗ failed",
                                  "</span></h1>\n<p><code>");
  for (const std::string& word : report.history().command())
    absl::StrAppend(&html, Escaped(ShellQuoted(word)), " ");
  return html + "</code></p>\n";
}

std::string Coverage(const pb::Report& report, size_t kernels) {
  uint64_t skipped = 0;
  for (const pb::Report::Row& row : report.launches()) {
    skipped +=
        std::any_of(row.outcomes().begin(), row.outcomes().end(),
                    [](const pb::Report::Outcome& outcome) {
                      return outcome.judgement().verdict() == pb::SKIPPED;
                    });
  }
  return absl::StrCat(
      "<p id=\"coverage\">Covers ", Grouped(report.launches().size()), " of ",
      Counted(report.total(), "launch", "launches"), " and ", Grouped(kernels),
      " of ",
      Counted(std::max<size_t>(report.history().kernels_size(), kernels),
              "kernel"),
      ", on ", Counted(report.columns_size(), "device"), " against <b>",
      Escaped(report.reference().title()), "</b>.",
      skipped == 0 ? ""
                   : " Skipped on some device: " +
                         Counted(skipped, "launch", "launches") + ".",
      "</p>\n");
}

std::string OutcomeCounts(const KernelSummary::Cell& cell) {
  if (cell.groups.size() == 1) return "";
  std::map<std::string, uint64_t> alphabetical;
  for (const auto& [standing, group] : cell.groups) {
    alphabetical[StandingWords(standing)] = group.launches;
  }
  std::vector<std::string> counts;
  counts.reserve(alphabetical.size());
  for (const auto& [words, launches] : alphabetical) {
    counts.push_back(absl::StrCat(Grouped(launches), " ", words));
  }
  return absl::StrCat("<br><small>", absl::StrJoin(counts, ", "), "</small>");
}

std::string WorstMagnitude(const pb::Judgement& judgement) {
  const pb::Difference* worst = WorstDifference(judgement);
  return worst == nullptr ? ""
                          : absl::StrCat(" <span class=\"magnitude\">",
                                         Magnitude(*worst), "</span>");
}

std::string Matrix(const pb::Report& report,
                   const std::vector<KernelSummary>& kernels,
                   const MismatchList& mismatches) {
  std::string header = "<th>Kernel</th><th>Launches</th>";
  for (const pb::Report::Column& column : report.columns()) {
    absl::StrAppend(&header, "<th>", Escaped(column.title()), "<br><small>",
                    Escaped(column.device().architecture()), "</small></th>");
  }
  const size_t shown = std::min(kernels.size(), kMaxKernels);
  std::string rows;
  for (const KernelSummary& kernel : std::span(kernels).first(shown)) {
    absl::StrAppend(&rows, "<tr><td>", KernelHeading(kernel.first->kernel()),
                    "</td><td>", Grouped(kernel.launches), "</td>");
    for (int column = 0; column < report.columns_size(); ++column) {
      const KernelSummary::Cell& cell = kernel.cells[column];
      absl::StrAppend(&rows, "<td>",
                      mismatches.LinkedBadge(*cell.worst, column),
                      WorstMagnitude(JudgementAt(*cell.worst, column)),
                      OutcomeCounts(cell), "</td>");
    }
    rows += "</tr>\n";
  }
  return absl::StrCat("<h2>Kernels by device</h2>\n",
                      Table("matrix", header, rows),
                      LeftOut(kernels.size() - shown, "kernel"));
}

std::string Findings(const pb::Report& report) {
  const std::vector<ListedFinding> findings = ListFindings(report);
  if (findings.empty()) return "";
  const size_t shown = std::min(findings.size(), kMaxFindings);
  std::string rows;
  for (const ListedFinding& listed : std::span(findings).first(shown)) {
    const pb::Finding& finding = *listed.finding;
    absl::StrAppend(
        &rows, "<tr><td><span class=\"badge ",
        Fails(finding) ? "bad" : "caution", "\">", SeverityName(finding),
        "</span></td><td>", KernelHeading(listed.row->kernel()), "<br><small>",
        Counted(listed.launches, "launch", "launches"), " from ",
        listed.row->index(), "</small></td><td class=\"lines\">",
        Escaped(FindingLine(finding)),
        "<small>Remedy: ", Escaped(finding.remedy()), "</small></td></tr>\n");
  }
  return absl::StrCat(
      "<h2>Findings</h2>\n",
      Table("findings", "<th>Severity</th><th>Kernel</th><th>Finding</th>",
            rows),
      LeftOut(findings.size() - shown, "finding"));
}

std::string Devices(const pb::Report& report) {
  std::string rows;
  for (const pb::Report::Column* column : AllColumns(report)) {
    absl::StrAppend(
        &rows, "<tr><td class=\"lines\">", Escaped(column->title()),
        column == &report.reference() ? "<small>reference</small>" : "",
        "</td><td class=\"lines\">", Escaped(column->device().architecture()),
        " ", Escaped(column->device().name()));
    for (const pb::Device::Fact& fact : column->device().facts()) {
      absl::StrAppend(&rows, "<small>", Escaped(fact.name()), ": ",
                      Escaped(fact.value()), "</small>");
    }
    absl::StrAppend(&rows, "</td><td><code>",
                    Escaped(absl::StrJoin(column->files(), ", ")),
                    "</code></td></tr>\n");
  }
  return "<h2>Devices</h2>\n" +
         Table("devices", "<th>Device</th><th>Processor</th><th>Files</th>",
               rows);
}

}  // namespace

std::string HtmlReport(const pb::Report& report) {
  std::vector<KernelSummary> kernels = SummariseKernels(report);
  std::ranges::sort(kernels, {}, [](const KernelSummary& kernel) {
    return std::pair(kernel.passes, kernel.first->index());
  });
  const MismatchList mismatches(report, kernels);
  return Page(
      "omprr comparison",
      absl::StrCat(Title(report, kernels), SimulationNotice(report),
                   Notices("neutral", "", report.headlines()),
                   Notices("bad", "<b>Problem:</b> ", report.problems()),
                   Notices("neutral", "<b>Note:</b> ", report.notes()),
                   Coverage(report, kernels.size()),
                   Matrix(report, kernels, mismatches), Findings(report),
                   mismatches.Html(), Devices(report),
                   HistoryTable(report, mismatches)));
}

}  // namespace omprr
