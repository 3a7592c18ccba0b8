#ifndef OMPRR_REPLAYER_RUN_SUSPECT_BYTES_H_
#define OMPRR_REPLAYER_RUN_SUSPECT_BYTES_H_

// The bytes of a launch that the request's checks look out for.

#include <cstdint>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "formats/checks/checks.h"
#include "replayer/run/staged_launch.h"

namespace omprr {

// A checks::Mark for each byte of the region. Empty if none has any.
absl::StatusOr<std::vector<uint8_t>> MarksOf(const StagedLaunch& launch,
                                             int index);

// Whether the recorded kernel is seen to have written byte `at` of the chunk at
// `offset`. A pointer or a float counts as a whole: one of its bytes may have
// kept its value by chance, and have another in this run.
bool WasWritten(const Shape& shape, uint64_t offset, std::string_view before,
                std::string_view after, size_t at);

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
