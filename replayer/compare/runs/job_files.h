#ifndef OMPRR_REPLAYER_COMPARE_RUNS_JOB_FILES_H_
#define OMPRR_REPLAYER_COMPARE_RUNS_JOB_FILES_H_

#include <string>
#include <vector>

namespace omprr {

// The files that the ranks of an MPI job wrote, given the name that `record -o`
// had: one with %r, or one that gained ".rankN".
std::vector<std::string> RankFiles(const std::string& name);

}  // namespace omprr

#endif  // OMPRR_REPLAYER_COMPARE_RUNS_JOB_FILES_H_
