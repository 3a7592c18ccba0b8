#ifndef OMPRR_REPLAYER_REPORT_CAPTURE_SUMMARY_H_
#define OMPRR_REPLAYER_REPORT_CAPTURE_SUMMARY_H_

#include <string>

#include "formats/capture/capture_reader.h"
#include "replayer/report/printer.h"

namespace omprr {

// "10 launches of 2 kernels, 6 captured"
std::string DescribeHistory(const HistoryReader& capture);

// What `record` says of a capture that it wrote, which it calls `name`.
void PrintRecorded(const Printer& out, const HistoryReader& capture,
                   std::string_view name);

// What `check` says of a capture, once it has been verified.
void PrintIntact(const Printer& out, const CaptureReader& capture);
void PrintLosses(const Printer& out, const CaptureReader& capture);

// What `import` says of the capture that it wrote, and of its one launch.
void PrintImported(const Printer& out, const CaptureReader& capture,
                   const HistoryEntry& entry);

}  // namespace omprr

#endif  // OMPRR_REPLAYER_REPORT_CAPTURE_SUMMARY_H_
