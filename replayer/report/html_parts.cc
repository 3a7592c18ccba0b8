#include "replayer/report/html_parts.h"

#include "absl/strings/str_cat.h"
#include "base/text.h"
#include "replayer/report/markup.h"
#include "replayer/report/wording.h"
#include "runtime/kernel_filter.h"

namespace omprr {

std::string VerdictBadge(const Comparison::Cell& cell) {
  const auto badge = [&](const char* style, const char* symbol) {
    return absl::StrCat("<span class=\"badge ", style, "\">", symbol, " ",
                        Outcome(cell), "</span>");
  };
  if (!cell.passes()) return badge("bad", "✗");
  if (cell.verdict == pb::IDENTICAL) return badge("good", "✓");
  if (cell.verdict == pb::SKIPPED) return badge("neutral", "–");
  return badge("caution", "≈");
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
