#ifndef OMPRR_REPLAYER_REPORT_SARIF_H_
#define OMPRR_REPLAYER_REPORT_SARIF_H_

#include <string>

#include "replayer/report/report.pb.h"

namespace omprr {

// The findings as SARIF 2.1.0. Files under the current folder get relative
// names, which is what a pull request needs.
std::string SarifReport(const pb::Report& report);

}  // namespace omprr

#endif  // OMPRR_REPLAYER_REPORT_SARIF_H_
