#include "replayer/report/html.h"

#include <algorithm>
#include <span>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "base/text.h"
#include "replayer/report/history_table.h"
#include "replayer/report/html_parts.h"
#include "replayer/report/kernel_summary.h"
#include "replayer/report/markup.h"
#include "replayer/report/mismatch_list.h"
#include "replayer/report/style_sheet.h"

namespace omprr {
namespace {

constexpr size_t kMaxKernels = 500;
constexpr size_t kMaxNotices = 50;

// The policy is a second line of defence behind Escaped.
constexpr char kHead[] = R"(<!DOCTYPE html>
<html lang="en"><head><meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>omprr comparison</title>
)";

// The reference comes first.
std::vector<const Comparison::Column*> AllColumns(
    const Comparison& comparison) {
  std::vector<const Comparison::Column*> columns = {&comparison.reference};
  for (const Comparison::Column& column : comparison.columns)
    columns.push_back(&column);
  return columns;
}

std::string Title(const Comparison& comparison,
                  const std::vector<KernelSummary>& kernels) {
  const bool passes = comparison.problems.empty() &&
                      std::ranges::all_of(kernels, &KernelSummary::passes);
  std::string html = absl::StrCat("<h1>omprr comparison <span class=\"badge ",
                                  passes ? "good\">✓ passed" : "bad\">✗ failed",
                                  "</span></h1>\n<p><code>");
  for (const std::string& word : comparison.command)
    absl::StrAppend(&html, Escaped(ShellQuoted(word)), " ");
  return html + "</code></p>\n";
}

std::string Notices(const char* style, const char* lead,
                    const std::vector<std::string>& sentences) {
  const size_t shown = std::min(sentences.size(), kMaxNotices);
  std::string html;
  for (const std::string& sentence : std::span(sentences).first(shown)) {
    absl::StrAppend(&html, "<p class=\"notice ", style, "\">", lead,
                    Escaped(sentence), "</p>\n");
  }
  return html + LeftOut(sentences.size() - shown, "message");
}

std::string SimulationNotice(const Comparison& comparison) {
  std::vector<std::string> titles;
  for (const Comparison::Column* column : AllColumns(comparison)) {
    if (column->device.simulated()) titles.push_back(Escaped(column->title));
  }
  if (titles.empty()) return "";
  return absl::StrCat(
      "<p id=\"simulated\" class=\"notice caution\"><b>Simulated, not run on "
      "hardware:</b> ",
      absl::StrJoin(titles, ", "), "</p>\n");
}

std::string Coverage(const Comparison& comparison, size_t kernels) {
  const auto is_skipped = [](const Comparison::Cell& cell) {
    return cell.verdict == pb::SKIPPED;
  };
  const size_t skipped =
      std::ranges::count_if(comparison.rows, [&](const Comparison::Row& row) {
        return std::ranges::any_of(row.cells, is_skipped);
      });
  return absl::StrCat(
      "<p id=\"coverage\">Covers ", Grouped(comparison.rows.size()), " of ",
      Counted(comparison.LaunchCount(), "launch", "launches"), " and ",
      Grouped(kernels), " of ",
      Counted(std::max(comparison.kernels.size(), kernels), "kernel"), ", on ",
      Counted(comparison.columns.size(), "device"), " against <b>",
      Escaped(comparison.reference.title), "</b>.",
      skipped == 0 ? ""
                   : " Skipped on some device: " +
                         Counted(skipped, "launch", "launches") + ".",
      "</p>\n");
}

std::string OutcomeCounts(const KernelSummary::Cell& cell) {
  if (cell.launches_by_outcome.size() == 1) return "";
  std::vector<std::string> counts;
  counts.reserve(cell.launches_by_outcome.size());
  for (const auto& [outcome, launches] : cell.launches_by_outcome) {
    counts.push_back(absl::StrCat(Grouped(launches), " ", outcome));
  }
  return absl::StrCat("<br><small>", absl::StrJoin(counts, ", "), "</small>");
}

std::string Matrix(const Comparison& comparison,
                   const std::vector<KernelSummary>& kernels,
                   const MismatchList& mismatches) {
  std::string header = "<th>Kernel</th><th>Launches</th>";
  for (const Comparison::Column& column : comparison.columns) {
    absl::StrAppend(&header, "<th>", Escaped(column.title), "<br><small>",
                    Escaped(column.device.architecture()), "</small></th>");
  }
  const size_t shown = std::min(kernels.size(), kMaxKernels);
  std::string rows;
  for (const KernelSummary& kernel : std::span(kernels).first(shown)) {
    absl::StrAppend(&rows, "<tr><td>", KernelHeading(kernel.first->kernel),
                    "</td><td>", Grouped(kernel.launches), "</td>");
    for (size_t column = 0; column < kernel.cells.size(); ++column) {
      const KernelSummary::Cell& cell = kernel.cells[column];
      absl::StrAppend(&rows, "<td>",
                      mismatches.LinkedBadge(*cell.worst, column),
                      OutcomeCounts(cell), "</td>");
    }
    rows += "</tr>\n";
  }
  return absl::StrCat("<h2>Kernels by device</h2>\n",
                      Table("matrix", header, rows),
                      LeftOut(kernels.size() - shown, "kernel"));
}

std::string Devices(const Comparison& comparison) {
  std::string rows;
  for (const Comparison::Column* column : AllColumns(comparison)) {
    absl::StrAppend(
        &rows, "<tr><td class=\"lines\">", Escaped(column->title),
        column == &comparison.reference ? "<small>reference</small>" : "",
        "</td><td class=\"lines\">", Escaped(column->device.architecture()),
        " ", Escaped(column->device.name()));
    for (const pb::Device::Fact& fact : column->device.facts()) {
      absl::StrAppend(&rows, "<small>", Escaped(fact.name()), ": ",
                      Escaped(fact.value()), "</small>");
    }
    absl::StrAppend(&rows, "</td><td><code>",
                    Escaped(absl::StrJoin(column->files, ", ")),
                    "</code></td></tr>\n");
  }
  return "<h2>Devices</h2>\n" +
         Table("devices", "<th>Device</th><th>Processor</th><th>Files</th>",
               rows);
}

}  // namespace

std::string HtmlReport(const Comparison& comparison) {
  const std::vector<KernelSummary> kernels = SummariseKernels(comparison);
  const MismatchList mismatches(comparison, kernels);
  return absl::StrCat(kHead, "<style>", kReportStyleSheet,
                      "</style></head><body>\n", Title(comparison, kernels),
                      SimulationNotice(comparison),
                      Notices("neutral", "", comparison.headlines),
                      Notices("bad", "<b>Problem:</b> ", comparison.problems),
                      Notices("neutral", "<b>Note:</b> ", comparison.notes),
                      Coverage(comparison, kernels.size()),
                      Matrix(comparison, kernels, mismatches),
                      mismatches.Html(), Devices(comparison),
                      HistoryTable(comparison, mismatches), "</body></html>\n");
}

}  // namespace omprr
