#ifndef OMPRR_REPLAYER_COMPARE_COMPARE_H_
#define OMPRR_REPLAYER_COMPARE_COMPARE_H_

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "replayer/compare/comparison.h"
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

// Adds a sentence for each requirement that the devices do not meet.
void CheckRequirements(const std::vector<DeviceUse>& uses,
                       const CompareOptions& options,
                       std::vector<std::string>& problems);

// Compares the outputs in these captures and results with those of the first
// capture, or else of the first result. It needs no device, and runs no code.
// Fails if a file is damaged, or if the inputs were not the same.
absl::StatusOr<Comparison> Compare(const std::vector<std::string>& paths,
                                   CompareOptions options);

}  // namespace omprr

#endif  // OMPRR_REPLAYER_COMPARE_COMPARE_H_
