#include "replayer/report/history_table.h"

#include <algorithm>
#include <utility>

#include "absl/strings/str_cat.h"
#include "base/text.h"
#include "formats/capture/history.h"
#include "replayer/report/html_parts.h"
#include "replayer/report/markup.h"

namespace omprr {
namespace {

std::string Remarks(const HistoryEntry& entry) {
  std::string html;
  if (entry.host_fallback()) html += "<small>Fell back to the host</small>";
  for (const pb::Caveat& caveat : entry.caveats()) {
    absl::StrAppend(&html, "<small>", Escaped(DescribeCaveat(caveat)),
                    "</small>");
  }
  return html;
}

// The list of mismatches has the notes of those that are not identical.
std::string Verdict(const MismatchList& mismatches, const pb::Report::Row& row,
                    int column) {
  const pb::Judgement& judgement = JudgementAt(row, column);
  std::string html = mismatches.LinkedBadge(row, column);
  if (judgement.verdict() == pb::IDENTICAL && !judgement.notes().empty()) {
    absl::StrAppend(&html, "<div class=\"lines\">",
                    NoteList(judgement, "small"), "</div>");
  }
  return html;
}

std::string Verdicts(const pb::Report& report, const MismatchList& mismatches,
                     const HistoryEntry& entry) {
  const auto row =
      std::partition_point(report.launches().begin(), report.launches().end(),
                           [&](const pb::Report::Row& other) {
                             return other.index() < entry.launch.index();
                           });
  const bool compared =
      row != report.launches().end() && row->index() == entry.launch.index();
  const char* absence = entry.captured() ? "<small>not compared</small>"
                                         : "<small>not captured</small>";
  std::string html;
  for (int column = 0; column < report.columns_size(); ++column) {
    absl::StrAppend(&html, "<td>",
                    compared ? Verdict(mismatches, *row, column) : absence,
                    "</td>");
  }
  return html;
}

std::string LaunchCells(const pb::Report& report, const HistoryEntry& entry) {
  const pb::Launch& launch = entry.launch;
  const auto& kernels = report.history().kernels();
  return absl::StrCat(
      "<td>", launch.index(), "</td><td>",
      std::cmp_less(launch.kernel_id(), kernels.size())
          ? KernelHeading(kernels[static_cast<int>(launch.kernel_id())])
          : "unknown",
      "<div class=\"lines\">", Remarks(entry), "</div></td><td>",
      Escaped(launch.label()), "</td><td>",
      entry.completion ? Elapsed(entry.completion->duration_nanoseconds())
                       : "never returned",
      "</td><td>", launch.has_bytes_read() ? ByteSize(launch.bytes_read()) : "",
      "</td>");
}

}  // namespace

std::string HistoryTable(const pb::Report& report,
                         const MismatchList& mismatches) {
  if (report.history().entries().empty()) return "";
  std::string header =
      "<th>Launch</th><th>Kernel</th><th>Region</th><th>Time</th><th>Inputs</"
      "th>";
  for (const pb::Report::Column& column : report.columns()) {
    absl::StrAppend(&header, "<th>", Escaped(column.title()), "</th>");
  }
  std::string rows;
  uint64_t next = 0;
  for (const pb::Report::History::Entry& shown : report.history().entries()) {
    const uint64_t position = shown.position();
    HistoryEntry entry = {.launch = shown.launch()};
    if (shown.has_completion()) entry.completion = shown.completion();
    if (position > next) {
      absl::StrAppend(&rows, "<tr><td colspan=\"", 5 + report.columns_size(),
                      "\">", LeftOut(position - next, "launch", "launches"),
                      "</td></tr>\n");
    }
    next = position + 1;
    absl::StrAppend(&rows, "<tr>", LaunchCells(report, entry),
                    Verdicts(report, mismatches, entry), "</tr>\n");
  }
  return "<h2>Kernel history</h2>\n" + Table("history", header, rows);
}

}  // namespace omprr
