#include "replayer/report/kernel_summary.h"

#include <string_view>
#include <utility>

#include "replayer/report/wording.h"
#include "replayer/verdict/judge.h"

namespace omprr {
namespace {

// A gross error in a later launch must not hide behind a slight one.
std::pair<int, int> Badness(const pb::Judgement& judgement) {
  const pb::Difference* worst = WorstDifference(judgement);
  return {Severity(judgement), worst == nullptr ? 0 : worst->kind()};
}

}  // namespace

std::vector<KernelSummary> SummariseKernels(const pb::Report& report) {
  std::vector<KernelSummary> summaries;
  std::map<std::pair<uint32_t, std::string_view>, size_t> positions;
  for (const pb::Report::Row& row : report.launches()) {
    const auto [position, is_new] = positions.try_emplace(
        {row.kernel().module_id(), row.kernel().symbol()}, summaries.size());
    if (is_new) {
      summaries.push_back({.first = &row,
                           .cells = std::vector<KernelSummary::Cell>(
                               row.outcomes_size(), {.worst = &row})});
    }
    KernelSummary& summary = summaries[position->second];
    ++summary.launches;
    for (int column = 0; column < row.outcomes_size(); ++column) {
      const pb::Judgement& judgement = JudgementAt(row, column);
      KernelSummary::Cell& cell = summary.cells[column];
      KernelSummary::Group& group = cell.groups[Standing::Of(judgement)];
      if (group.launches++ == 0) group.first = &row;
      if (Badness(judgement) > Badness(JudgementAt(*cell.worst, column))) {
        cell.worst = &row;
      }
      summary.passes &= Passes(judgement);
    }
  }
  return summaries;
}

}  // namespace omprr
