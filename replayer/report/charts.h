#ifndef OMPRR_REPLAYER_REPORT_CHARTS_H_
#define OMPRR_REPLAYER_REPORT_CHARTS_H_

#include <string>

#include "replayer/report/report.pb.h"

namespace omprr {

// Each is a <figure> of inline SVG, or empty if the difference lacks its data.
std::string UlpHistogram(const pb::Difference& difference);
std::string PositionMap(const pb::Difference& difference);

std::string DriftPlot(const pb::Report::RunPair& pair,
                      const pb::Report::Drift& drift);

}  // namespace omprr

#endif  // OMPRR_REPLAYER_REPORT_CHARTS_H_
