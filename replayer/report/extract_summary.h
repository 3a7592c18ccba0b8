#ifndef OMPRR_REPLAYER_REPORT_EXTRACT_SUMMARY_H_
#define OMPRR_REPLAYER_REPORT_EXTRACT_SUMMARY_H_

#include <string>

#include "formats/capture/capture_reader.h"
#include "replayer/report/printer.h"
#include "replayer/tools/extract.h"

namespace omprr {

// Says what the file at `path` holds, for someone who is about to share it.
void PrintExtracted(const Printer& out, const CaptureReader& capture,
                    const Extract& extract, const std::string& path);

}  // namespace omprr

#endif  // OMPRR_REPLAYER_REPORT_EXTRACT_SUMMARY_H_
