#ifndef OMPRR_REPLAYER_EXPLAIN_CAUSES_ROUNDING_H_
#define OMPRR_REPLAYER_EXPLAIN_CAUSES_ROUNDING_H_

// Measures how far rounding alone can move a launch's outputs, by running it
// with its results rounded in other directions.

#include <map>
#include <string>
#include <vector>

#include "replayer/report/report.pb.h"
#include "replayer/run/run.pb.h"

namespace omprr {

class RoundingSpread {
 public:
  // A run of the recorded build on the recorded device, with other roundings.
  void Add(const pb::Run& perturbed);
  int runs() const { return runs_; }

  // How many times the spread a difference is, at its worst. Infinite if
  // rounding moved no such value, or if it is no difference between numbers.
  double Excess(const pb::Difference& difference) const;
  bool Covers(const pb::Difference& difference) const;
  // Whether more runs could yet come to cover it.
  bool IsNearMiss(const pb::Difference& difference) const;

  pb::Explanation::Variable Describe(const pb::Difference& difference) const;

 private:
  int runs_ = 0;
  // By variable, and then as in Difference.errors_by_magnitude.
  std::map<std::string, std::map<int, double>> errors_;
};

}  // namespace omprr

#endif  // OMPRR_REPLAYER_EXPLAIN_CAUSES_ROUNDING_H_
