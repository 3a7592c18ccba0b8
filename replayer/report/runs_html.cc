#include "replayer/report/runs_html.h"

#include <algorithm>
#include <span>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "replayer/report/charts.h"
#include "replayer/report/html_parts.h"
#include "replayer/report/markup.h"
#include "replayer/report/runs_text.h"
#include "replayer/verdict/exit_status.h"

namespace omprr {
namespace {

constexpr size_t kMostPairs = 8;
constexpr int kMostVariables = 100;

// The last line is a command.
std::string Notice(const char* style, const std::vector<std::string>& lines) {
  return absl::StrCat("<p class=\"notice ", style, "\"><b>", Escaped(lines[0]),
                      "</b><br>", Escaped(lines[1]), "<br><code>",
                      Escaped(lines[2]), "</code></p>\n");
}

std::string Section(const pb::Report& report, const pb::Report::RunPair& pair) {
  std::string html = absl::StrCat(
      "<h2>", pair.has_rank() ? absl::StrCat("Rank ", pair.rank(), ": ") : "",
      Escaped(absl::StrJoin(pair.files(), " and ")), "</h2>\n");
  for (const pb::Report::Row& row : report.launches()) {
    if (std::ranges::count(pair.files(), row.run()) > 0)
      html += Notice("bad", DivergenceLines(row));
  }
  if (pair.has_first_non_finite())
    html += Notice("caution", NonFiniteLines(pair.first_non_finite()));
  if (pair.drifts().empty())
    return html +
           "<p>No variable differs after any launch that both runs "
           "hashed.</p>\n";
  const int shown = std::min(pair.drifts_size(), kMostVariables);
  html +=
      "<p>Each plot shows how far a variable's summaries lie apart, against "
      "the "
      "size of its values. A difference that summaries cannot measure is at 1. "
      "A dashed line marks the first divergence.</p>\n<div class=\"charts\">";
  for (int i = 0; i < shown; ++i) html += DriftPlot(pair, pair.drifts(i));
  return absl::StrCat(html, "</div>\n",
                      LeftOut(pair.drifts_size() - shown, "variable"));
}

}  // namespace

std::string RunsHtml(const pb::Report& report) {
  std::vector<const pb::Report::RunPair*> pairs(report.pairs().pointer_begin(),
                                                report.pairs().pointer_end());
  std::ranges::sort(pairs, {}, [](const pb::Report::RunPair* pair) {
    return std::tuple(!pair->has_first_failure(), pair->first_failure(),
                      !pair->has_first_non_finite(), pair->drifts().empty(),
                      pair->rank());
  });
  std::string body = absl::StrCat(
      "<h1>omprr comparison of two runs <span class=\"badge ",
      report.exit_status() == kExitSuccess ? "good\">✓ passed"
                                           : "bad\">✗ failed",
      "</span></h1>\n<p id=\"coverage\">", Escaped(RunsSummary(report)),
      "</p>\n", SimulationNotice(report),
      Notices("bad", "<b>Problem:</b> ", report.problems()),
      Notices("neutral", "<b>Note:</b> ", report.notes()));
  const size_t shown = std::min(pairs.size(), kMostPairs);
  for (const pb::Report::RunPair* pair : std::span(pairs).first(shown))
    body += Section(report, *pair);
  return Page("omprr comparison of two runs",
              body + LeftOut(pairs.size() - shown, "rank"));
}

}  // namespace omprr
