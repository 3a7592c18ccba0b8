#ifndef OMPRR_RECORDER_INTERCEPT_DEVICE_DESCRIPTION_H_
#define OMPRR_RECORDER_INTERCEPT_DEVICE_DESCRIPTION_H_

#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "formats/capture/capture.pb.h"

namespace omprr {

// From what OMPT calls the device: all there is to say of the CPU, and a GPU's
// backend and architecture.
pb::Device DescribeDevice(std::string_view type);

// Asks the backend's plugin, in `directory`, about the GPU that is number `nth`
// among those of its architecture.
absl::StatusOr<pb::Device> DescribeGpu(const pb::Device& outline, int nth,
                                       const std::string& directory);

}  // namespace omprr

#endif  // OMPRR_RECORDER_INTERCEPT_DEVICE_DESCRIPTION_H_
