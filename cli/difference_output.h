#ifndef OMPRR_CLI_DIFFERENCE_OUTPUT_H_
#define OMPRR_CLI_DIFFERENCE_OUTPUT_H_

#include <string_view>
#include <vector>

#include "replayer/replay.pb.h"

namespace omprr::cli {

// A few indented lines for each. The last two arguments name the two sides.
void PrintDifferences(const std::vector<pb::Difference>& differences,
                      std::string_view reference, std::string_view other);

}  // namespace omprr::cli

#endif  // OMPRR_CLI_DIFFERENCE_OUTPUT_H_
