#ifndef OMPRR_REPLAYER_REPORT_CHARTS_H_
#define OMPRR_REPLAYER_REPORT_CHARTS_H_

#include <string>

#include "replayer/verdict/judgement.pb.h"

namespace omprr {

// Each is a <figure> of inline SVG, or empty if the difference lacks its data.
std::string UlpHistogram(const pb::Difference& difference);
std::string PositionMap(const pb::Difference& difference);

}  // namespace omprr

#endif  // OMPRR_REPLAYER_REPORT_CHARTS_H_
