#ifndef OMPRR_REPLAYER_REPORT_EXPLAIN_WORDING_H_
#define OMPRR_REPLAYER_REPORT_EXPLAIN_WORDING_H_

// What the terminal and HTML say of an explanation. It is not yet escaped.

#include <string>
#include <vector>

#include "replayer/report/report.pb.h"

namespace omprr {

// "heat.c:18 in diffuse". Empty if it has no line.
std::string PlaceOf(const pb::Cause& cause);

// "maths library"
std::string CauseWords(const pb::Cause& cause);

// "exp(0.5) is 1.6 on host:0, and 1.7 on cuda:0". Empty if it has none.
std::string ExampleOf(const pb::Cause& cause);

// Whether the causes account for it all, and whether it is only rounding.
std::vector<std::string> Conclusions(const pb::Explanation& explanation);

// What came of the whole command.
std::string ExplainSummary(const pb::Report& report);

}  // namespace omprr

#endif  // OMPRR_REPLAYER_REPORT_EXPLAIN_WORDING_H_
