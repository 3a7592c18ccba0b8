#ifndef OMPRR_REPLAYER_RUN_SUSPECT_BYTES_H_
#define OMPRR_REPLAYER_RUN_SUSPECT_BYTES_H_

// The bytes of a launch that the request's checks look out for.

#include <cstdint>
#include <vector>

#include "absl/status/statusor.h"
#include "formats/checks/checks.h"
#include "replayer/run/staged_launch.h"

namespace omprr {

// A checks::Mark for each byte of the region. Empty if none has any.
absl::StatusOr<std::vector<uint8_t>> MarksOf(const StagedLaunch& launch,
                                             int index);

// Gives the bytes that the request names other values: the host's where they
// are stale, and otherwise scrambled ones.
absl::Status Substitute(const StagedLaunch& launch);
// Puts back those that neither this kernel nor the recorded one wrote.
absl::Status UndoSubstitution(const StagedLaunch& launch);

// Adds the device's and the host's value of the stale element at its address.
absl::Status AddValues(const StagedLaunch& launch,
                       pb::Checks::Sighting& sighting);

}  // namespace omprr

#endif  // OMPRR_REPLAYER_RUN_SUSPECT_BYTES_H_
