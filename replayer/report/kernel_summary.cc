#include "replayer/report/kernel_summary.h"

#include <algorithm>
#include <string_view>
#include <tuple>
#include <utility>

#include "replayer/report/wording.h"

namespace omprr {
namespace {

// A failure outranks an expected verdict, and that outranks a skip.
auto Severity(const Comparison::Cell& cell) {
  return std::tuple(!cell.passes(), cell.expected, cell.verdict);
}

}  // namespace

std::vector<KernelSummary> SummariseKernels(const Comparison& comparison) {
  std::vector<KernelSummary> summaries;
  std::map<std::pair<uint32_t, std::string_view>, size_t> positions;
  for (const Comparison::Row& row : comparison.rows) {
    const auto [position, is_new] = positions.try_emplace(
        {row.kernel.module_id(), row.kernel.symbol()}, summaries.size());
    if (is_new) {
      summaries.push_back({.first = &row,
                           .cells = std::vector<KernelSummary::Cell>(
                               row.cells.size(), {.worst = &row})});
    }
    KernelSummary& summary = summaries[position->second];
    ++summary.launches;
    for (size_t column = 0; column < row.cells.size(); ++column) {
      const Comparison::Cell& cell = row.cells[column];
      KernelSummary::Cell& total = summary.cells[column];
      ++total.launches_by_outcome[Outcome(cell)];
      if (Severity(cell) > Severity(total.worst->cells[column]))
        total.worst = &row;
      summary.passes &= cell.passes();
    }
  }
  std::ranges::sort(summaries, {}, [](const KernelSummary& summary) {
    return std::pair(summary.passes, summary.first->index);
  });
  return summaries;
}

}  // namespace omprr
