#ifndef OMPRR_RUNTIME_HOST_DESCRIPTION_H_
#define OMPRR_RUNTIME_HOST_DESCRIPTION_H_

#include "formats/capture/capture.pb.h"

namespace omprr {

// This machine's CPU as a device, with the facts that can change its results.
pb::Device DescribeHost();

}  // namespace omprr

#endif  // OMPRR_RUNTIME_HOST_DESCRIPTION_H_
