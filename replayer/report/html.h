#ifndef OMPRR_REPLAYER_REPORT_HTML_H_
#define OMPRR_REPLAYER_REPORT_HTML_H_

#include <string>

#include "replayer/report/report.pb.h"

namespace omprr {

// One page that needs no other file, no network and no script. Long tables are
// capped, and say what they leave out.
std::string HtmlReport(const pb::Report& report);

}  // namespace omprr

#endif  // OMPRR_REPLAYER_REPORT_HTML_H_
