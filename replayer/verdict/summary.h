#ifndef OMPRR_REPLAYER_VERDICT_SUMMARY_H_
#define OMPRR_REPLAYER_VERDICT_SUMMARY_H_

// What the summaries of two arrays say about their values.

#include <cstddef>

#include "formats/capture/capture.pb.h"
#include "replayer/verdict/allowance.h"

namespace omprr {

// False only if some value must lie beyond the tolerance. The arrays are known
// to differ, and hold numbers of `width` bytes.
bool MayBeWithin(const pb::Summary& a, const pb::Summary& b, size_t width,
                 const Tolerance& tolerance);

// How far apart they lie, against the size of their values: from 0 to 1.
double Distance(const pb::Summary& a, const pb::Summary& b);

}  // namespace omprr

#endif  // OMPRR_REPLAYER_VERDICT_SUMMARY_H_
