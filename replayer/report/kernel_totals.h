#ifndef OMPRR_REPLAYER_REPORT_KERNEL_TOTALS_H_
#define OMPRR_REPLAYER_REPORT_KERNEL_TOTALS_H_

#include <cstdint>
#include <map>

#include "formats/capture/history.h"

namespace omprr {

struct KernelTotals {
  void Add(const HistoryEntry& entry) {
    ++launches;
    captured += entry.captured();
    bytes_read += entry.launch.bytes_read();
    if (!entry.completion.has_value()) return;
    bytes_changed += entry.completion->bytes_changed();
    nanoseconds += entry.completion->duration_nanoseconds();
  }

  uint64_t launches = 0;
  uint64_t captured = 0;
  uint64_t bytes_read = 0;
  uint64_t bytes_changed = 0;
  uint64_t nanoseconds = 0;
};

// By kernel id, which is the order of first launch.
using TotalsByKernel = std::map<uint32_t, KernelTotals>;

}  // namespace omprr

#endif  // OMPRR_REPLAYER_REPORT_KERNEL_TOTALS_H_
