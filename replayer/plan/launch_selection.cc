#include "replayer/plan/launch_selection.h"

#include <set>
#include <string>

#include "absl/strings/str_cat.h"
#include "base/status_macros.h"
#include "base/text.h"

namespace omprr {
namespace {

absl::Status NotCaptured(std::string_view context, const CaptureReader& capture,
                         const HistoryEntry& entry) {
  std::string cause =
      absl::StrCat("was not captured; record again with ",
                   FlagsToCapture(capture.kernels()[entry.launch.kernel_id()],
                                  entry.launch.ordinal()));
  if (entry.host_fallback()) {
    cause = "fell back to the host, so it was not captured";
  } else if (capture.process().is_result()) {
    cause = "did not run in the replay that wrote this result";
  }
  return absl::NotFoundError(
      absl::StrCat(context, ": launch ", entry.launch.index(), " ", cause));
}

}  // namespace

absl::StatusOr<const HistoryEntry*> FindLaunch(const CaptureReader& capture,
                                               uint64_t index) {
  if (const HistoryEntry* entry = capture.FindLaunch(index)) return entry;
  RETURN_IF_ERROR(capture.damage());
  return absl::InvalidArgumentError(absl::StrCat(
      capture.path(), " has no launch ", index, "; `omprr list` shows its ",
      Counted(capture.totals().launches(), "launch", "launches")));
}

absl::StatusOr<const HistoryEntry*> FindCapturedLaunch(
    const CaptureReader& capture, uint64_t index) {
  ASSIGN_OR_RETURN(const HistoryEntry* entry, FindLaunch(capture, index));
  if (!entry->captured()) return NotCaptured(capture.path(), capture, *entry);
  return entry;
}

absl::StatusOr<std::vector<const HistoryEntry*>> SelectLaunches(
    const CaptureReader& capture, const std::vector<uint64_t>& indexes,
    const KernelFilter& kernels) {
  const std::string context =
      absl::StrCat(capture.path(), ": nothing to verify");
  std::vector<bool> matches;
  for (const pb::Kernel& kernel : capture.kernels()) {
    matches.push_back(kernels.Matches(kernel));
  }
  std::vector<const HistoryEntry*> selected;
  const HistoryEntry* uncaptured = nullptr;
  const auto consider = [&](const HistoryEntry& entry) {
    if (!matches[entry.launch.kernel_id()]) return;
    if (entry.captured()) selected.push_back(&capture.Keep(entry));
    if (!entry.captured() && uncaptured == nullptr)
      uncaptured = &capture.Keep(entry);
  };
  for (const uint64_t index : std::set(indexes.begin(), indexes.end())) {
    ASSIGN_OR_RETURN(const HistoryEntry* entry, FindLaunch(capture, index));
    if (!entry->captured()) return NotCaptured(context, capture, *entry);
    consider(*entry);
  }
  if (indexes.empty()) {
    for (const HistoryEntry& entry : capture.launches()) consider(entry);
  }
  if (!selected.empty()) return selected;
  RETURN_IF_ERROR(capture.damage());
  if (uncaptured != nullptr) return NotCaptured(context, capture, *uncaptured);
  return absl::NotFoundError(absl::StrCat(
      context, ": ",
      capture.totals().launches() == 0
          ? "it holds no launch"
          : "no launch is selected; `omprr list` shows what it holds"));
}

}  // namespace omprr
