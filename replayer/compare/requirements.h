#ifndef OMPRR_REPLAYER_COMPARE_REQUIREMENTS_H_
#define OMPRR_REPLAYER_COMPARE_REQUIREMENTS_H_

#include <string>
#include <vector>

#include "replayer/report/report.pb.h"
#include "replayer/verdict/policy.h"

namespace omprr {

struct CompareOptions {
  Policy policy;
  // Each must have run something.
  std::vector<std::string> required_backends;
  bool require_hardware = false;
};

struct DeviceUse {
  std::string file;
  const pb::Device* device;
  bool gave_outputs;
};

// Adds a problem for each requirement that the devices do not meet.
void CheckRequirements(const std::vector<DeviceUse>& uses,
                       const CompareOptions& options, pb::Report& report);

}  // namespace omprr

#endif  // OMPRR_REPLAYER_COMPARE_REQUIREMENTS_H_
