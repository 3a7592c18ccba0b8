#ifndef OMPRR_REPLAYER_EXPLAIN_FAILURE_H_
#define OMPRR_REPLAYER_EXPLAIN_FAILURE_H_

// Says why a run went wrong, in terms of the program's variables.

#include <optional>
#include <string_view>

#include "replayer/explain/rig.h"

namespace omprr {

// The kernel faulted, and the driver does not say where, as CUDA's never does.
bool FaultedSomewhere(const Attempt& attempt);

// For a kernel that did so with its foreign pointers diverted, and not without.
Evidence FaultsOnlyIfDiverted(const RecordedLaunch& launch,
                              std::string_view who);

// If the run followed a diverted pointer into one of the launch's regions, that
// pointer and that region.
std::optional<pb::Request::Anchor> FindAnchor(const RecordedLaunch& launch,
                                              const Attempt& attempt);

// If the run went wrong for want of memory that the capture lacks. `who` is
// "the kernel", or the like.
std::optional<Evidence> MissingMemory(const RecordedLaunch& launch,
                                      const Attempt& attempt,
                                      std::string_view who);

// For an attempt that is not clean. `other` ran with the variables elsewhere,
// which shows which of them a wild access was based on. It may be `attempt`.
Evidence DescribeFailure(const Subject& subject, const Attempt& attempt,
                         const Attempt& other);

}  // namespace omprr

#endif  // OMPRR_REPLAYER_EXPLAIN_FAILURE_H_
