#ifndef OMPRR_REPLAYER_REPORT_JUNIT_H_
#define OMPRR_REPLAYER_REPORT_JUNIT_H_

#include <string>

#include "replayer/compare/comparison.h"

namespace omprr {

// JUnit XML: a suite for each column with a case for each launch, and a suite
// of errors if the comparison has problems.
std::string JunitReport(const Comparison& comparison);

}  // namespace omprr

#endif  // OMPRR_REPLAYER_REPORT_JUNIT_H_
