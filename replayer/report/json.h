#ifndef OMPRR_REPLAYER_REPORT_JSON_H_
#define OMPRR_REPLAYER_REPORT_JSON_H_

// The --json forms. Keys are added, and never removed or renamed. They share
// one source file, because nlohmann/json is slow to compile.

#include <vector>

#include "absl/status/status.h"
#include "formats/capture/capture_reader.h"
#include "replayer/report/device_table.h"
#include "replayer/report/listing.h"
#include "replayer/report/printer.h"
#include "replayer/report/report.pb.h"

namespace omprr {

void PrintReportJson(const Printer& out, const pb::Report& report);

// Prints everything that it can read, and returns any damage that it met.
absl::Status PrintHistoryJson(const Printer& out, const CaptureReader& capture,
                              const LaunchWalk& for_each_launch);

void PrintDevicesJson(const Printer& out,
                      const std::vector<BackendDevices>& backends);

}  // namespace omprr

#endif  // OMPRR_REPLAYER_REPORT_JSON_H_
