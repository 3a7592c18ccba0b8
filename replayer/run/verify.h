#ifndef OMPRR_REPLAYER_RUN_VERIFY_H_
#define OMPRR_REPLAYER_RUN_VERIFY_H_

#include <functional>
#include <string_view>

#include "absl/status/status.h"
#include "replayer/run/staged_launch.h"

namespace omprr {

// Compares every byte of the regions with the recording, and adds the outputs
// and their differences to `run`. `store` gets the chunks that the capture
// lacks.
absl::Status Verify(const StagedLaunch& launch,
                    const std::function<absl::Status(std::string_view)>& store,
                    pb::Run& run);

}  // namespace omprr

#endif  // OMPRR_REPLAYER_RUN_VERIFY_H_
