#ifndef OMPRR_REPLAYER_REPORT_FORMS_H_
#define OMPRR_REPLAYER_REPORT_FORMS_H_

#include <cstdint>
#include <string>

#include "absl/status/status.h"
#include "replayer/report/printer.h"
#include "replayer/report/report.pb.h"

namespace omprr {

// Only tune has CSV.
enum class ReportForm : uint8_t { kText, kJson, kCsv };

// Prints the form, and then the notes, the problems and the error as messages.
void PrintReport(const Printer& out, const pb::Report& report, ReportForm form);

// For compare, and HTML for explain. An empty path is left out.
absl::Status WriteReportFiles(const pb::Report& report,
                              const std::string& junit_path,
                              const std::string& html_path);
// It too does nothing if the path is empty.
absl::Status WriteSarif(const pb::Report& report, const std::string& path);

}  // namespace omprr

#endif  // OMPRR_REPLAYER_REPORT_FORMS_H_
