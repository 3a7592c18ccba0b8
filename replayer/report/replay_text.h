#ifndef OMPRR_REPLAYER_REPORT_REPLAY_TEXT_H_
#define OMPRR_REPLAYER_REPORT_REPLAY_TEXT_H_

#include "replayer/report/printer.h"
#include "replayer/report/report.pb.h"

namespace omprr {

// The first line about a launch, and the last line of all.
std::string LaunchHeading(const pb::Report::Row& row);
std::string ReplaySummary(const pb::Report& report);

// The notes on the whole replay, and its summary.
void PrintReplayEnding(const Printer& out, const pb::Report& report);

void PrintReplayText(const Printer& out, const pb::Report& report);

}  // namespace omprr

#endif  // OMPRR_REPLAYER_REPORT_REPLAY_TEXT_H_
