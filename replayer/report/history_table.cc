#include "replayer/report/history_table.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "base/text.h"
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

std::string Verdicts(const Comparison& comparison,
                     const MismatchList& mismatches,
                     const HistoryEntry& entry) {
  const auto row = std::ranges::lower_bound(
      comparison.rows, entry.launch.index(), {}, &Comparison::Row::index);
  const bool compared =
      row != comparison.rows.end() && row->index == entry.launch.index();
  const char* absence = entry.captured() ? "<small>not compared</small>"
                                         : "<small>not captured</small>";
  std::string html;
  for (size_t column = 0; column < comparison.columns.size(); ++column) {
    absl::StrAppend(&html, "<td>",
                    compared ? mismatches.LinkedBadge(*row, column) : absence,
                    "</td>");
  }
  return html;
}

std::string LaunchCells(const Comparison& comparison,
                        const HistoryEntry& entry) {
  const pb::Launch& launch = entry.launch;
  return absl::StrCat(
      "<td>", launch.index(), "</td><td>",
      launch.kernel_id() < comparison.kernels.size()
          ? KernelHeading(comparison.kernels[launch.kernel_id()])
          : "unknown",
      "<div class=\"lines\">", Remarks(entry), "</div></td><td>",
      Escaped(launch.label()), "</td><td>",
      entry.completion ? Elapsed(entry.completion->duration_nanoseconds())
                       : "never returned",
      "</td><td>", launch.has_bytes_read() ? ByteSize(launch.bytes_read()) : "",
      "</td>");
}

}  // namespace

std::string HistoryTable(const Comparison& comparison,
                         const MismatchList& mismatches) {
  if (comparison.history.size == 0) return "";
  std::string header =
      "<th>Launch</th><th>Kernel</th><th>Region</th><th>Time</th><th>Inputs</"
      "th>";
  for (const Comparison::Column& column : comparison.columns) {
    absl::StrAppend(&header, "<th>", Escaped(column.title), "</th>");
  }
  std::string rows;
  uint64_t next = 0;
  for (const auto& [position, entry] : comparison.history.shown) {
    if (position > next) {
      absl::StrAppend(
          &rows, "<tr><td colspan=\"", 5 + comparison.columns.size(), "\">",
          LeftOut(position - next, "launch", "launches"), "</td></tr>\n");
    }
    next = position + 1;
    absl::StrAppend(&rows, "<tr>", LaunchCells(comparison, entry),
                    Verdicts(comparison, mismatches, entry), "</tr>\n");
  }
  return "<h2>Kernel history</h2>\n" + Table("history", header, rows);
}

}  // namespace omprr
