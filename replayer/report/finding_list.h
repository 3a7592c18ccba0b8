#ifndef OMPRR_REPLAYER_REPORT_FINDING_LIST_H_
#define OMPRR_REPLAYER_REPORT_FINDING_LIST_H_

#include <string>
#include <vector>

#include "replayer/report/report.pb.h"

namespace omprr {

// One mistake, however many launches and devices it was found in.
struct ListedFinding {
  // Of the first launch that has it.
  const pb::Finding* finding;
  const pb::Report::Row* row;
  uint64_t launches = 1;
  uint64_t last_launch;
};

// In the order of their first launches.
std::vector<ListedFinding> ListFindings(const pb::Report& report);

// "error" or "warning".
std::string SeverityName(const pb::Finding& finding);

// "heat.c:12: error: race: ...", with the policy's reason if it is expected.
std::string FindingLine(const pb::Finding& finding);

// "found 1 error and 2 warnings". Empty if there are none, and none was sought.
std::string FindingsSummary(const pb::Report& report);

}  // namespace omprr

#endif  // OMPRR_REPLAYER_REPORT_FINDING_LIST_H_
