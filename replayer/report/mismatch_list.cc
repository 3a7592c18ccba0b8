#include "replayer/report/mismatch_list.h"

#include "absl/strings/str_cat.h"
#include "replayer/report/charts.h"
#include "replayer/report/excerpt.h"
#include "replayer/report/html_parts.h"
#include "replayer/report/markup.h"
#include "replayer/report/wording.h"
#include "replayer/verdict/judge.h"

namespace omprr {
namespace {

constexpr size_t kMaxMismatches = 200;

std::string Anchor(const pb::Report::Row& row, int column) {
  return absl::StrCat("launch-", row.index(), "-", column);
}

std::string Variable(const pb::Difference& difference) {
  std::string html = absl::StrCat(
      "<div class=\"variable\"><h4><code>", Escaped(difference.variable()),
      "</code> <small>", Escaped(difference.type()), "</small>");
  if (difference.has_kind()) {
    absl::StrAppend(&html, " <span class=\"badge neutral\">",
                    KindWords(difference.kind()), "</span>");
  }
  html += "</h4><dl>";
  for (const DifferenceFact& fact : FactsOf(difference)) {
    absl::StrAppend(&html, "<dt>", fact.name, "</dt><dd>", Escaped(fact.value),
                    "</dd>");
  }
  return absl::StrCat(html, "</dl><div class=\"charts\">",
                      UlpHistogram(difference), PositionMap(difference),
                      "</div></div>\n");
}

std::string Variables(const pb::Judgement& judgement) {
  const Excerpt<pb::Difference> differences = ExcerptOfDifferences(judgement);
  std::string html;
  for (const pb::Difference* difference : differences.shown) {
    html += Variable(*difference);
  }
  return html + LeftOut(differences.left_out, "variable");
}

std::string Mismatch(const pb::Report& report, const pb::Report::Row& row,
                     int column) {
  const pb::Judgement& judgement = JudgementAt(row, column);
  std::string html = absl::StrCat(
      "<article id=\"", Anchor(row, column), "\"><h3>", VerdictBadge(judgement),
      " Launch ", row.index(), " on ", Escaped(report.columns(column).title()),
      ": ", KernelHeading(row.kernel()));
  if (!row.label().empty())
    absl::StrAppend(&html, " <small>in ", Escaped(row.label()), "</small>");
  html += "</h3>";
  if (!judgement.reason().empty())
    absl::StrAppend(&html, "<p>", Escaped(judgement.reason()), "</p>");
  return absl::StrCat(html, Variables(judgement), NoteList(judgement, "p"),
                      "</article>\n");
}

}  // namespace

MismatchList::MismatchList(const pb::Report& report,
                           const std::vector<KernelSummary>& kernels)
    : report_(report) {
  const int columns = report.columns_size();
  // Kernels that pass may fill only half, so they cannot crowd out failures.
  for (const bool passing : {false, true}) {
    for (const KernelSummary& kernel : kernels) {
      for (int column = 0; column < columns; ++column) {
        if (passing && shown_.size() >= kMaxMismatches / 2) break;
        Offer(*kernel.cells[column].worst, column, passing);
      }
    }
  }
  for (const bool passing : {false, true}) {
    for (const pb::Report::Row& row : report.launches()) {
      for (int column = 0; column < columns; ++column)
        Offer(row, column, passing);
    }
  }
  for (const pb::Report::Row& row : report.launches()) {
    for (const pb::Report::Outcome& outcome : row.outcomes())
      total_ += outcome.judgement().verdict() != pb::IDENTICAL;
  }
}

void MismatchList::Offer(const pb::Report::Row& row, int column, bool passing) {
  const pb::Judgement& judgement = JudgementAt(row, column);
  if (shown_.size() < kMaxMismatches && judgement.verdict() != pb::IDENTICAL &&
      Passes(judgement) == passing) {
    shown_[{row.index(), column}] = &row;
  }
}

std::string MismatchList::LinkedBadge(const pb::Report::Row& row,
                                      int column) const {
  std::string badge = VerdictBadge(JudgementAt(row, column));
  if (!shown_.contains({row.index(), column})) return badge;
  return absl::StrCat("<a href=\"#", Anchor(row, column), "\">", badge, "</a>");
}

std::string MismatchList::Html() const {
  if (total_ == 0) return "";
  std::string html = "<h2>Mismatches</h2>\n" +
                     LeftOut(total_ - shown_.size(), "mismatch", "mismatches");
  for (const bool passing : {false, true}) {
    for (const auto& [place, row] : shown_) {
      const int column = place.second;
      if (Passes(JudgementAt(*row, column)) == passing)
        html += Mismatch(report_, *row, column);
    }
  }
  return html;
}

}  // namespace omprr
