#include "replayer/report/html_parts.h"

#include "absl/strings/str_cat.h"
#include "base/text.h"
#include "replayer/report/excerpt.h"
#include "replayer/report/markup.h"
#include "replayer/report/names.h"
#include "replayer/report/wording.h"
#include "replayer/verdict/judge.h"
#include "runtime/kernel_filter.h"

namespace omprr {

std::string VerdictBadge(const pb::Judgement& judgement) {
  const auto badge = [&](const char* style, const char* symbol) {
    return absl::StrCat("<span class=\"badge ", style, "\">", symbol, " ",
                        StandingWords(Standing::Of(judgement)), "</span>");
  };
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
