#ifndef OMPRR_REPLAYER_EXPLAIN_FAULT_SITE_H_
#define OMPRR_REPLAYER_EXPLAIN_FAULT_SITE_H_

// Says where a kernel went wrong, in terms of the program's variables.

#include <cstdint>
#include <optional>
#include <string>

#include "replayer/plan/planner.h"
#include "replayer/run/worker.h"

namespace omprr {

// The address that the kernel should not have touched.
std::optional<uint64_t> BadAddress(const Attempt& attempt);

// "0x7f00, 8 bytes past the end of y". `other` ran with the variables
// elsewhere, which shows which of them a wild access was based on.
std::string DescribeBadAddress(const LaunchPlan& plan, const Attempt& attempt,
                               const Attempt& other);

// The captured pointer that led a relocated run out of the captured memory.
const pb::ForeignPointer* FollowedPointer(const LaunchPlan& plan,
                                          const Attempt& relocated);

}  // namespace omprr

#endif  // OMPRR_REPLAYER_EXPLAIN_FAULT_SITE_H_
