#ifndef OMPRR_REPLAYER_PLAN_FORTRAN_ARRAYS_H_
#define OMPRR_REPLAYER_PLAN_FORTRAN_ARRAYS_H_

#include "absl/status/status.h"
#include "formats/capture/capture_reader.h"
#include "replayer/plan/recorded_launch.h"

namespace omprr {

// Gives a Fortran kernel's arrays the bounds that they had in this launch, from
// their descriptors and from the integers that were passed. A descriptor also
// gives a type to an array that has none. Other kernels are left alone.
absl::Status DescribeFortranArrays(const CaptureReader& capture,
                                   RecordedLaunch& launch);

}  // namespace omprr

#endif  // OMPRR_REPLAYER_PLAN_FORTRAN_ARRAYS_H_
