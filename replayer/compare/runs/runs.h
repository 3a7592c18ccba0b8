#ifndef OMPRR_REPLAYER_COMPARE_RUNS_RUNS_H_
#define OMPRR_REPLAYER_COMPARE_RUNS_RUNS_H_

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "replayer/compare/requirements.h"

namespace omprr {

// Compares two whole runs of a program, recorded with --hashes, or two MPI jobs
// rank by rank. A launch is paired with the one of the same kernel and ordinal.
// Fails if a run has no hashes.
absl::StatusOr<pb::Report> CompareRuns(const std::vector<std::string>& names,
                                       CompareOptions options);

}  // namespace omprr

#endif  // OMPRR_REPLAYER_COMPARE_RUNS_RUNS_H_
