#ifndef OMPRR_REPLAYER_REPORT_MISMATCH_LIST_H_
#define OMPRR_REPLAYER_REPORT_MISMATCH_LIST_H_

#include <set>
#include <string>
#include <utility>
#include <vector>

#include "replayer/compare/comparison.h"
#include "replayer/report/kernel_summary.h"

namespace omprr {

// The cells that the HTML report explains: those that are not identical, up to
// a cap. The matrix's links get in first, then the earliest failures.
class MismatchList {
 public:
  MismatchList(const Comparison& comparison,
               const std::vector<KernelSummary>& kernels);

  // The cell's verdict, as a link if the list has its details.
  std::string LinkedBadge(const Comparison::Row& row, size_t column) const;

  std::string Html() const;

 private:
  void Offer(const Comparison::Row& row, size_t column, bool passing);

  const Comparison& comparison_;
  // Rows and columns. Rows lie in one vector, so they sort by launch.
  std::set<std::pair<const Comparison::Row*, size_t>> shown_;
  size_t total_ = 0;
};

}  // namespace omprr

#endif  // OMPRR_REPLAYER_REPORT_MISMATCH_LIST_H_
