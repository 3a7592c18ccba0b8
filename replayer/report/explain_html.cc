#include "replayer/report/explain_html.h"

#include <algorithm>
#include <map>
#include <set>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "replayer/report/excerpt.h"
#include "replayer/report/explain_wording.h"
#include "replayer/report/html_parts.h"
#include "replayer/report/judgement_text.h"
#include "replayer/report/markup.h"
#include "replayer/report/replay_text.h"
#include "replayer/verdict/judge.h"
#include "runtime/plugin_loader.h"

namespace omprr {
namespace {

constexpr uint64_t kMostLaunches = 200;
constexpr uint32_t kLinesAround = 4;

std::string Badge(const pb::Cause& cause) {
  return absl::StrCat("<span class=\"badge ",
                      cause.confirmed() ? "slight" : "unknown", "\">",
                      CauseWords(cause),
                      cause.confirmed()                    ? ", confirmed"
                      : cause.kind() == pb::Cause::UNKNOWN ? ""
                                                           : ", not confirmed",
                      "</span>");
}

// The source files, with what was found on each line.
class AnnotatedSource {
 public:
  explicit AnnotatedSource(const pb::Report& report) {
    for (const pb::Report::Source& source : report.sources())
      files_[source.file()].lines = absl::StrSplit(source.text(), '\n');
  }

  // Returns a link to the line. Later launches with the same finding add
  // nothing.
  std::string Add(const pb::Cause& cause, const std::string& badge) {
    if (!cause.has_line()) return "";
    File& file = files_[cause.file()];
    if (file.number == 0) file.number = ++numbered_;
    std::string remark = absl::StrCat(badge, " ", Escaped(cause.text()));
    for (const std::string& detail :
         {ExampleOf(cause),
          cause.remedy().empty() ? "" : "Remedy: " + cause.remedy()}) {
      if (!detail.empty())
        absl::StrAppend(&remark, "<small>", Escaped(detail), "</small>");
    }
    file.remarks[cause.line()].try_emplace(badge + cause.operation(), remark);
    return absl::StrCat("<a href=\"#", Anchor(file, cause.line()), "\"><code>",
                        Escaped(PlaceOf(cause)), "</code></a> ");
  }

  std::string Html() const {
    std::string html;
    for (const auto& [path, file] : files_) {
      absl::StrAppend(&html, "<h3><code>", Escaped(path), "</code></h3>",
                      file.lines.empty()
                          ? "<p class=\"left-out\">The file is not here, or "
                            "has changed since it was compiled.</p>"
                          : "",
                      "<div class=\"scroll\"><table class=\"source\">\n",
                      Rows(file), "</table></div>\n");
    }
    return html.empty() ? "" : "<h2>Source</h2>\n" + html;
  }

 private:
  struct File {
    int number = 0;
    std::vector<std::string_view> lines;
    // By line, and then by what tells them apart.
    std::map<uint32_t, std::map<std::string, std::string>> remarks;
  };

  static std::string Anchor(const File& file, uint32_t line) {
    return absl::StrCat("line-", file.number, "-", line);
  }

  static std::string Rows(const File& file) {
    std::set<uint64_t> shown;
    for (const auto& [line, remarks] : file.remarks) {
      shown.insert(line);
      for (uint64_t near = std::max(line, kLinesAround + 1) - kLinesAround;
           near <= line + kLinesAround && near <= file.lines.size(); ++near)
        shown.insert(near);
    }
    std::string html;
    for (const uint64_t line : shown) {
      if (!html.empty() && !shown.contains(line - 1))
        html += "<tr><td>⋮</td><td></td></tr>\n";
      const auto remarks = file.remarks.find(line);
      const bool is_marked = remarks != file.remarks.end();
      absl::StrAppend(
          &html, "<tr",
          is_marked ? absl::StrCat(" class=\"marked\" id=\"",
                                   Anchor(file, line), "\"")
                    : "",
          "><td>", line, "</td><td><code>",
          line - 1 < file.lines.size()
              ? Escaped(absl::StripSuffix(file.lines[line - 1], "\r"))
              : "",
          "</code></td></tr>\n");
      if (!is_marked) continue;
      for (const auto& [key, remark] : remarks->second)
        absl::StrAppend(&html, "<tr class=\"remark\"><td></td><td>", remark,
                        "</td></tr>\n");
    }
    return html;
  }

  std::map<std::string, File> files_;
  int numbered_ = 0;
};

std::string Paragraph(std::string_view text) {
  return absl::StrCat("<p>", Escaped(text), "</p>");
}

std::string Launch(const pb::Report::Row& row, AnnotatedSource& source) {
  const pb::Report::Outcome& outcome = row.outcomes(0);
  const pb::Judgement& judgement = outcome.judgement();
  const pb::Explanation& explanation = outcome.explanation();
  std::string html = absl::StrCat(
      "<article id=\"launch-", row.index(), "\"><h3>", VerdictBadge(judgement),
      " Launch ", row.index(), " on ", Escaped(DeviceLabel(outcome.device())),
      ": ", KernelHeading(row.kernel()), "</h3>");
  if (!judgement.reason().empty()) html += Paragraph(judgement.reason());
  const Excerpt<pb::Difference> differences = ExcerptOfDifferences(judgement);
  for (const pb::Difference* difference : differences.shown)
    html += Paragraph(DifferenceSummary(*difference));
  absl::StrAppend(&html, LeftOut(differences.left_out, "variable"), "<ul>");
  for (const pb::Cause& cause : explanation.causes()) {
    absl::StrAppend(
        &html, "<li>", source.Add(cause, Badge(cause)), Badge(cause), " ",
        Escaped(cause.has_line() ? cause.operation() : cause.text()), "</li>");
  }
  if (explanation.has_first_branch()) {
    const std::string badge =
        "<span class=\"badge neutral\">control flow first parts</span>";
    absl::StrAppend(&html, "<li>",
                    source.Add(explanation.first_branch(), badge), badge,
                    "</li>");
  }
  html += "</ul>";
  for (const std::string& sentence : Conclusions(explanation))
    html += Paragraph(sentence);
  return absl::StrCat(html,
                      Notices("neutral", "<b>Note:</b> ", explanation.notes()),
                      "</article>\n");
}

}  // namespace

std::string ExplanationHtml(const pb::Report& report) {
  AnnotatedSource source(report);
  std::string launches;
  uint64_t count = 0;
  bool is_simulated = report.recorded_on_simulator();
  for (const pb::Report::Row& row : report.launches()) {
    const pb::Report::Outcome& outcome = row.outcomes(0);
    is_simulated |= outcome.device().simulated();
    if ((outcome.has_explanation() || !Passes(outcome.judgement())) &&
        ++count <= kMostLaunches)
      launches += Launch(row, source);
  }
  return Page(
      "omprr explanation",
      absl::StrCat(
          "<h1>omprr explanation</h1>\n",
          is_simulated
              ? "<p id=\"simulated\" class=\"notice caution\"><b>Simulated, "
                "not run on hardware.</b></p>\n"
              : "",
          report.has_error() ? absl::StrCat("<p class=\"notice bad\">",
                                            Escaped(report.error()), "</p>")
                             : "",
          report.launches().empty() ? ""
                                    : Paragraph(ReplaySummary(report)) +
                                          Paragraph(ExplainSummary(report)),
          source.Html(), launches.empty() ? "" : "<h2>Launches</h2>\n",
          launches,
          LeftOut(count - std::min(count, kMostLaunches), "launch",
                  "launches")));
}

}  // namespace omprr
