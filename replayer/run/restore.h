#ifndef OMPRR_REPLAYER_RUN_RESTORE_H_
#define OMPRR_REPLAYER_RUN_RESTORE_H_

#include <cstdint>
#include <vector>

#include "absl/status/statusor.h"
#include "replayer/run/staged_launch.h"

namespace omprr {

struct Restored {
  pb::Placement placement;
  std::vector<uint64_t> arguments;
};

// Puts the inputs on the device, with their pointers rewritten.
absl::StatusOr<Restored> Restore(const StagedLaunch& launch);

}  // namespace omprr

#endif  // OMPRR_REPLAYER_RUN_RESTORE_H_
