#ifndef OMPRR_REPLAYER_REPORT_HTML_H_
#define OMPRR_REPLAYER_REPORT_HTML_H_

#include <string>

#include "replayer/compare/comparison.h"

namespace omprr {

// One page that needs no other file, no network and no script. Long tables are
// capped, and say what they leave out.
std::string HtmlReport(const Comparison& comparison);

}  // namespace omprr

#endif  // OMPRR_REPLAYER_REPORT_HTML_H_
