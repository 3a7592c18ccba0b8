#ifndef OMPRR_REPLAYER_REPORT_COMPARE_TEXT_H_
#define OMPRR_REPLAYER_REPORT_COMPARE_TEXT_H_

#include "replayer/report/printer.h"
#include "replayer/report/report.pb.h"

namespace omprr {

void PrintCompareText(const Printer& out, const pb::Report& report);

}  // namespace omprr

#endif  // OMPRR_REPLAYER_REPORT_COMPARE_TEXT_H_
