#ifndef OMPRR_REPLAYER_EXPLAIN_HOST_MEMORY_H_
#define OMPRR_REPLAYER_EXPLAIN_HOST_MEMORY_H_

// Why a launch with host memory or heap objects may go wrong through no fault
// of its kernel's.

#include <optional>

#include "replayer/explain/rig.h"
#include "replayer/verdict/evidence.h"

namespace omprr {

// For an access next to a region. Absent if the region's bounds are certain.
std::optional<Evidence> UnknownBounds(const RecordedLaunch& launch, int region);

// For a run that failed. Absent unless freeing an object may have been the
// cause.
std::optional<Evidence> UnfreeableObject(const Subject& subject,
                                         const Attempt& attempt);

// For a mismatch that every run repeats. Absent if no other thread can have
// caused it. With `may_run`, it may run the recorded code.
std::optional<Evidence> HostInterference(const Subject& subject,
                                         const Attempt& attempt, bool may_run);

// Absent unless the kernel is given host memory that nothing shares with it.
std::optional<Evidence> UnmappedMemoryRemark(const RecordedLaunch& launch);

}  // namespace omprr

#endif  // OMPRR_REPLAYER_EXPLAIN_HOST_MEMORY_H_
