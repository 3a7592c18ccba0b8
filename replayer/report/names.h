#ifndef OMPRR_REPLAYER_REPORT_NAMES_H_
#define OMPRR_REPLAYER_REPORT_NAMES_H_

#include <cstdint>
#include <string>

#include "formats/capture/capture.pb.h"
#include "replayer/report/report.pb.h"

namespace omprr {

// "sign_of_zero". These appear in JSON, and never change.
std::string KindName(pb::Difference::Kind kind);

std::string CauseKindName(pb::Cause::Kind kind);

// "step_l14"
std::string KernelTitle(const pb::Kernel& kernel);

// "launch 3 (step_l14, heat.c:14)"
std::string NameLaunch(uint64_t index, const pb::Kernel& kernel);

}  // namespace omprr

#endif  // OMPRR_REPLAYER_REPORT_NAMES_H_
