#ifndef OMPRR_REPLAYER_PLAN_LAUNCH_SELECTION_H_
#define OMPRR_REPLAYER_PLAN_LAUNCH_SELECTION_H_

#include <cstdint>
#include <vector>

#include "absl/status/statusor.h"
#include "formats/capture/capture_reader.h"
#include "runtime/kernel_filter.h"

namespace omprr {

absl::StatusOr<const HistoryEntry*> FindLaunch(const CaptureReader& capture,
                                               uint64_t index);

// InvalidArgument: the history has no such launch. NotFound: its memory was not
// captured. DataLoss: it may lie beyond some damage.
absl::StatusOr<const HistoryEntry*> FindCapturedLaunch(
    const CaptureReader& capture, uint64_t index);

// The captured launches of these kernels, among `indexes` unless that is empty.
// Fails as above, and with NotFound if there is none.
absl::StatusOr<std::vector<const HistoryEntry*>> SelectLaunches(
    const CaptureReader& capture, const std::vector<uint64_t>& indexes,
    const KernelFilter& kernels);

}  // namespace omprr

#endif  // OMPRR_REPLAYER_PLAN_LAUNCH_SELECTION_H_
