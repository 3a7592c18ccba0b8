#include "replayer/report/history.h"

#include <utility>

#include "replayer/verdict/judge.h"

namespace omprr {
namespace {

std::optional<uint64_t> FirstFailure(const pb::Report& report) {
  for (const pb::Report::Row& row : report.launches()) {
    for (const pb::Report::Outcome& outcome : row.outcomes()) {
      if (!Passes(outcome.judgement())) return row.index();
    }
  }
  return std::nullopt;
}

}  // namespace

pb::Report::Row& AddRow(const HistoryReader& capture, const pb::Launch& launch,
                        pb::Report& report) {
  pb::Report::Row& row = *report.add_launches();
  row.set_index(launch.index());
  *row.mutable_kernel() = capture.kernels()[launch.kernel_id()];
  row.set_ordinal(launch.ordinal());
  if (launch.has_label()) row.set_label(launch.label());
  return row;
}

void HistoryCollector::Add(const HistoryEntry& entry) {
  if (size_ == 0) first_failure_ = FirstFailure(report_);
  if (size_ >= 2 * kReach) {
    const auto oldest = kept_.find(size_ - kReach);
    if (!IsNearFailure(oldest->second.launch.index())) kept_.erase(oldest);
  }
  kept_.emplace_hint(kept_.end(), size_++, entry);
}

void HistoryCollector::Finish() {
  for (auto& [position, entry] : std::exchange(kept_, {})) {
    pb::Report::History::Entry& shown =
        *report_.mutable_history()->add_entries();
    shown.set_position(position);
    *shown.mutable_launch() = std::move(entry.launch);
    if (entry.completion.has_value()) {
      *shown.mutable_completion() = *std::move(entry.completion);
    }
  }
}

bool HistoryCollector::IsNearFailure(uint64_t index) const {
  return first_failure_.has_value() && index + kReach >= *first_failure_ &&
         index <= *first_failure_ + kReach;
}

}  // namespace omprr
