#ifndef OMPRR_REPLAYER_REPORT_TUNE_TEXT_H_
#define OMPRR_REPLAYER_REPORT_TUNE_TEXT_H_

#include "replayer/report/printer.h"
#include "replayer/report/report.pb.h"

namespace omprr {

void PrintTuneText(const Printer& out, const pb::Report& report);

// The launch's notes go to the stream of errors.
void PrintTuneCsv(const Printer& out, const pb::Report& report);

// Null if nothing can be recommended.
const pb::Report::Configuration* RecommendedConfiguration(
    const pb::Report::Row& row);

}  // namespace omprr

#endif  // OMPRR_REPLAYER_REPORT_TUNE_TEXT_H_
