#ifndef OMPRR_REPLAYER_REPORT_KERNEL_SUMMARY_H_
#define OMPRR_REPLAYER_REPORT_KERNEL_SUMMARY_H_

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "replayer/compare/comparison.h"

namespace omprr {

// All the compared launches of one kernel. It points into the comparison.
struct KernelSummary {
  struct Cell {
    // The first launch with the worst verdict.
    const Comparison::Row* worst = nullptr;
    std::map<std::string, uint64_t> launches_by_outcome;
  };

  const Comparison::Row* first = nullptr;
  uint64_t launches = 0;
  bool passes = true;
  // One for each column.
  std::vector<Cell> cells;
};

// Those that fail come first. Otherwise they are in order of first launch.
std::vector<KernelSummary> SummariseKernels(const Comparison& comparison);

}  // namespace omprr

#endif  // OMPRR_REPLAYER_REPORT_KERNEL_SUMMARY_H_
