#ifndef OMPRR_REPLAYER_REPORT_RUNS_HTML_H_
#define OMPRR_REPLAYER_REPORT_RUNS_HTML_H_

#include <string>

#include "replayer/report/report.pb.h"

namespace omprr {

// As HtmlReport, for compare --runs.
std::string RunsHtml(const pb::Report& report);

}  // namespace omprr

#endif  // OMPRR_REPLAYER_REPORT_RUNS_HTML_H_
