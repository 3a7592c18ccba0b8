#ifndef OMPRR_REPLAYER_REPORT_LISTING_H_
#define OMPRR_REPLAYER_REPORT_LISTING_H_

#include <functional>

#include "absl/status/status.h"
#include "formats/capture/capture_reader.h"
#include "replayer/report/printer.h"

namespace omprr {

// Calls its argument with each launch that is to be shown.
using LaunchWalk =
    std::function<void(const std::function<void(const HistoryEntry&)>&)>;

// What `list` shows. It prints everything that it can read, and returns any
// damage that it met. The variables take the place of the kernels' totals.
absl::Status PrintHistory(const Printer& out, const CaptureReader& capture,
                          const LaunchWalk& for_each_launch,
                          bool with_variables);

}  // namespace omprr

#endif  // OMPRR_REPLAYER_REPORT_LISTING_H_
