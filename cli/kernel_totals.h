#ifndef OMPRR_CLI_KERNEL_TOTALS_H_
#define OMPRR_CLI_KERNEL_TOTALS_H_

#include <cstdint>
#include <map>
#include <vector>

#include "formats/history.h"

namespace omprr::cli {

struct KernelTotals {
  uint64_t launches = 0;
  uint64_t captured = 0;
  uint64_t bytes_read = 0;
  uint64_t bytes_changed = 0;
  uint64_t nanoseconds = 0;
};

// By kernel id, which is the order of first launch.
inline std::map<uint32_t, KernelTotals> TotalsByKernel(
    const std::vector<HistoryEntry>& history) {
  std::map<uint32_t, KernelTotals> kernels;
  for (const HistoryEntry& entry : history) {
    KernelTotals& totals = kernels[entry.launch.kernel_id()];
    ++totals.launches;
    totals.captured += entry.captured();
    totals.bytes_read += entry.launch.bytes_read();
    if (!entry.completion.has_value()) continue;
    totals.bytes_changed += entry.completion->bytes_changed();
    totals.nanoseconds += entry.completion->duration_nanoseconds();
  }
  return kernels;
}

}  // namespace omprr::cli

#endif  // OMPRR_CLI_KERNEL_TOTALS_H_
