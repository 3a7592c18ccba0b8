#ifndef OMPRR_REPLAYER_COMPARE_COMPARE_H_
#define OMPRR_REPLAYER_COMPARE_COMPARE_H_

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "replayer/compare/requirements.h"

namespace omprr {

// Compares the outputs in these captures and results with those of the first
// capture, or else of the first result. It needs no device, and runs no code.
// Fails if a file cannot be opened, or if the inputs were not the same.
absl::StatusOr<pb::Report> Compare(const std::vector<std::string>& paths,
                                   CompareOptions options);

}  // namespace omprr

#endif  // OMPRR_REPLAYER_COMPARE_COMPARE_H_
