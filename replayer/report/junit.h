#ifndef OMPRR_REPLAYER_REPORT_JUNIT_H_
#define OMPRR_REPLAYER_REPORT_JUNIT_H_

#include <string>

#include "replayer/report/report.pb.h"

namespace omprr {

// JUnit XML: a suite for each column with a case for each launch, and a suite
// of errors if the comparison has problems.
std::string JunitReport(const pb::Report& report);

}  // namespace omprr

#endif  // OMPRR_REPLAYER_REPORT_JUNIT_H_
