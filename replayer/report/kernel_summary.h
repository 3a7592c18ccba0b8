#ifndef OMPRR_REPLAYER_REPORT_KERNEL_SUMMARY_H_
#define OMPRR_REPLAYER_REPORT_KERNEL_SUMMARY_H_

#include <cstdint>
#include <map>
#include <vector>

#include "replayer/report/report.pb.h"
#include "replayer/report/standing.h"

namespace omprr {

// All the compared launches of one kernel. It points into the report.
struct KernelSummary {
  // The launches that have one standing in one column.
  struct Group {
    const pb::Report::Row* first = nullptr;
    uint64_t launches = 0;
  };

  struct Cell {
    // The first launch with the worst verdict.
    const pb::Report::Row* worst = nullptr;
    std::map<Standing, Group> groups;
  };

  const pb::Report::Row* first = nullptr;
  uint64_t launches = 0;
  bool passes = true;
  // One for each column.
  std::vector<Cell> cells;
};

// In the order of their first launches.
std::vector<KernelSummary> SummariseKernels(const pb::Report& report);

inline const pb::Judgement& JudgementAt(const pb::Report::Row& row,
                                        int column) {
  return row.outcomes(column).judgement();
}

}  // namespace omprr

#endif  // OMPRR_REPLAYER_REPORT_KERNEL_SUMMARY_H_
