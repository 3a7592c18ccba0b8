#ifndef OMPRR_REPLAYER_REPORT_HISTORY_TABLE_H_
#define OMPRR_REPLAYER_REPORT_HISTORY_TABLE_H_

#include <string>

#include "replayer/report/mismatch_list.h"
#include "replayer/report/report.pb.h"

namespace omprr {

// The reference's launches, with the verdicts of those that were compared. A
// long history is cut down to its two ends and the launches around the first
// failure.
std::string HistoryTable(const pb::Report& report,
                         const MismatchList& mismatches);

}  // namespace omprr

#endif  // OMPRR_REPLAYER_REPORT_HISTORY_TABLE_H_
