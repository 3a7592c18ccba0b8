#include "replayer/report/html_parts.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "base/text.h"
#include "replayer/report/excerpt.h"
#include "replayer/report/markup.h"
#include "replayer/report/names.h"
#include "replayer/report/style_sheet.h"
#include "replayer/report/wording.h"
#include "replayer/verdict/judge.h"
#include "runtime/kernel_filter.h"

namespace omprr {

std::string Page(std::string_view title, std::string_view body) {
  // The policy is a second line of defence behind Escaped.
  constexpr char kHead[] = R"(<!DOCTYPE html>
<html lang="en"><head><meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
)";
  return absl::StrCat(kHead, "<title>", title, "</title>\n<style>",
                      kReportStyleSheet, "</style></head><body>\n", body,
                      "</body></html>\n");
}

std::string Notices(
    const char* style, const char* lead,
    const google::protobuf::RepeatedPtrField<std::string>& sentences) {
  constexpr int kMaxNotices = 50;
  const int shown = std::min(sentences.size(), kMaxNotices);
  std::string html;
  for (int i = 0; i < shown; ++i) {
    absl::StrAppend(&html, "<p class=\"notice ", style, "\">", lead,
                    Escaped(sentences[i]), "</p>\n");
  }
  return html + LeftOut(sentences.size() - shown, "message");
}

std::string SimulationNotice(const pb::Report& report) {
  std::vector<std::string> titles;
  const auto add = [&](const pb::Report::Column& column) {
    if (column.device().simulated()) titles.push_back(Escaped(column.title()));
  };
  add(report.reference());
  std::ranges::for_each(report.columns(), add);
  if (titles.empty()) return "";
  return absl::StrCat(
      "<p id=\"simulated\" class=\"notice caution\"><b>Simulated, not run on "
      "hardware:</b> ",
      absl::StrJoin(titles, ", "), "</p>\n");
}

std::string VerdictBadge(const pb::Judgement& judgement) {
  const auto badge = [&](const char* style, const char* symbol) {
    return absl::StrCat("<span class=\"badge ", style, "\">", symbol, " ",
                        StandingWords(Standing::Of(judgement)), "</span>");
  };
  if (HasErrors(judgement)) return badge("bad", "✗");
  if (judgement.verdict() == pb::INCOMPLETE && !Passes(judgement))
    return badge("unknown", "?");
  if (const pb::Difference* worst = WorstDifference(judgement);
      Diverges(judgement) && worst != nullptr &&
      worst->kind() <= pb::Difference::ROUNDING)
    return badge("slight", "≠");
  if (!Passes(judgement)) return badge("bad", "✗");
  if (judgement.verdict() == pb::IDENTICAL) return badge("good", "✓");
  if (judgement.verdict() == pb::SKIPPED) return badge("neutral", "–");
  return badge("caution", "≈");
}

std::string NoteList(const pb::Judgement& judgement, std::string_view tag) {
  const Excerpt<std::string> notes = ExcerptOfNotes(judgement.notes());
  std::string html;
  for (const std::string* note : notes.shown) {
    absl::StrAppend(&html, "<", tag, " class=\"note\">Note: ", Escaped(*note),
                    "</", tag, ">");
  }
  return html + LeftOut(notes.left_out, "note");
}

std::string KernelHeading(const pb::Kernel& kernel) {
  return absl::StrCat("<code>", Escaped(KernelTitle(kernel)), "</code> <small>",
                      Escaped(SourceLocation(kernel)), "</small>");
}

std::string LeftOut(uint64_t count, std::string_view singular,
                    std::string_view plural) {
  if (count == 0) return "";
  return absl::StrCat("<p class=\"left-out\">Left out of this page: ",
                      Counted(count, singular, plural), ".</p>\n");
}

std::string Table(const std::string& id, const std::string& header_cells,
                  const std::string& rows) {
  return absl::StrCat("<div class=\"scroll\"><table id=\"", id,
                      "\"><thead><tr>", header_cells, "</tr></thead><tbody>\n",
                      rows, "</tbody></table></div>\n");
}

}  // namespace omprr
