#ifndef OMPRR_REPLAYER_REPORT_MISMATCH_LIST_H_
#define OMPRR_REPLAYER_REPORT_MISMATCH_LIST_H_

#include <cstdint>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "replayer/report/kernel_summary.h"
#include "replayer/report/report.pb.h"

namespace omprr {

// The cells that the HTML report explains: those that are not identical, up to
// a cap. The matrix's links get in first, then the earliest failures.
class MismatchList {
 public:
  MismatchList(const pb::Report& report,
               const std::vector<KernelSummary>& kernels);

  // The cell's verdict, as a link if the list has its details.
  std::string LinkedBadge(const pb::Report::Row& row, int column) const;

  std::string Html() const;

 private:
  void Offer(const pb::Report::Row& row, int column, bool passing);

  const pb::Report& report_;
  // By launch and column.
  std::map<std::pair<uint64_t, int>, const pb::Report::Row*> shown_;
  size_t total_ = 0;
};

}  // namespace omprr

#endif  // OMPRR_REPLAYER_REPORT_MISMATCH_LIST_H_
