#include "replayer/report/mismatch_list.h"

#include <algorithm>
#include <span>

#include "absl/strings/str_cat.h"
#include "replayer/report/charts.h"
#include "replayer/report/html_parts.h"
#include "replayer/report/markup.h"
#include "replayer/report/wording.h"

namespace omprr {
namespace {

constexpr size_t kMaxMismatches = 200;
constexpr size_t kMaxVariables = 8;

std::string Anchor(const Comparison::Row& row, size_t column) {
  return absl::StrCat("launch-", row.index, "-", column);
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

std::string Variables(const Comparison::Cell& cell) {
  std::vector<const pb::Difference*> differences;
  differences.reserve(cell.differences.size());
  for (const pb::Difference& difference : cell.differences)
    differences.push_back(&difference);
  // The cap must not hide the variable that fails.
  std::ranges::sort(differences, {}, [](const pb::Difference* difference) {
    const bool fails = difference->beyond_tolerance() > 0 &&
                       !difference->has_expected_because();
    return std::pair(!fails, difference);
  });
  const size_t shown = std::min(differences.size(), kMaxVariables);
  std::string html;
  for (const pb::Difference* difference : std::span(differences).first(shown)) {
    html += Variable(*difference);
  }
  return html + LeftOut(differences.size() - shown, "variable");
}

std::string Mismatch(const Comparison& comparison, const Comparison::Row& row,
                     size_t column) {
  const Comparison::Cell& cell = row.cells[column];
  std::string html = absl::StrCat(
      "<article id=\"", Anchor(row, column), "\"><h3>", VerdictBadge(cell),
      " Launch ", row.index, " on ", Escaped(comparison.columns[column].title),
      ": ", KernelHeading(row.kernel));
  if (!row.label.empty())
    absl::StrAppend(&html, " <small>in ", Escaped(row.label), "</small>");
  html += "</h3>";
  if (!cell.reason.empty())
    absl::StrAppend(&html, "<p>", Escaped(cell.reason), "</p>");
  return absl::StrCat(html, Variables(cell), "</article>\n");
}

}  // namespace

MismatchList::MismatchList(const Comparison& comparison,
                           const std::vector<KernelSummary>& kernels)
    : comparison_(comparison) {
  const size_t columns = comparison.columns.size();
  // Kernels that pass may fill only half, so they cannot crowd out failures.
  for (const bool passing : {false, true}) {
    for (const KernelSummary& kernel : kernels) {
      for (size_t column = 0; column < columns; ++column) {
        if (passing && shown_.size() >= kMaxMismatches / 2) break;
        Offer(*kernel.cells[column].worst, column, passing);
      }
    }
  }
  for (const bool passing : {false, true}) {
    for (const Comparison::Row& row : comparison.rows) {
      for (size_t column = 0; column < columns; ++column)
        Offer(row, column, passing);
    }
  }
  for (const Comparison::Row& row : comparison.rows) {
    for (const Comparison::Cell& cell : row.cells)
      total_ += cell.verdict != pb::IDENTICAL;
  }
}

void MismatchList::Offer(const Comparison::Row& row, size_t column,
                         bool passing) {
  const Comparison::Cell& cell = row.cells[column];
  if (shown_.size() < kMaxMismatches && cell.verdict != pb::IDENTICAL &&
      cell.passes() == passing) {
    shown_.emplace(&row, column);
  }
}

std::string MismatchList::LinkedBadge(const Comparison::Row& row,
                                      size_t column) const {
  std::string badge = VerdictBadge(row.cells[column]);
  if (!shown_.contains({&row, column})) return badge;
  return absl::StrCat("<a href=\"#", Anchor(row, column), "\">", badge, "</a>");
}

std::string MismatchList::Html() const {
  if (total_ == 0) return "";
  std::string html = "<h2>Mismatches</h2>\n" +
                     LeftOut(total_ - shown_.size(), "mismatch", "mismatches");
  for (const bool passing : {false, true}) {
    for (const auto& [row, column] : shown_) {
      if (row->cells[column].passes() == passing)
        html += Mismatch(comparison_, *row, column);
    }
  }
  return html;
}

}  // namespace omprr
