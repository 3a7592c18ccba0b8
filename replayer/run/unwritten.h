#ifndef OMPRR_REPLAYER_RUN_UNWRITTEN_H_
#define OMPRR_REPLAYER_RUN_UNWRITTEN_H_

#include "replayer/plan/plan.pb.h"

namespace omprr {

// Whether what a region held before the launch is an accident, as for
// map(from:). It is often zeros, which can pass for zeros that a kernel wrote.
inline bool WasUnwritten(const pb::Plan& plan, int index) {
  const pb::Region& region = plan.inputs().regions(index);
  return region.kind() == pb::Region::ALLOCATION &&
         (region.uninitialised() || region.never_written()) &&
         !region.lacks_output() && !region.unreachable() &&
         !plan.variables(index).poisoned();
}

}  // namespace omprr

#endif  // OMPRR_REPLAYER_RUN_UNWRITTEN_H_
