#ifndef OMPRR_REPLAYER_REPORT_EXPLAIN_HTML_H_
#define OMPRR_REPLAYER_REPORT_EXPLAIN_HTML_H_

#include <string>

#include "replayer/report/report.pb.h"

namespace omprr {

// One page that needs no other file, with the causes beside their source lines.
std::string ExplanationHtml(const pb::Report& report);

}  // namespace omprr

#endif  // OMPRR_REPLAYER_REPORT_EXPLAIN_HTML_H_
