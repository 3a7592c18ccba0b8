#ifndef OMPRR_PACKAGING_COMPLETION_H_
#define OMPRR_PACKAGING_COMPLETION_H_

#include <string>
#include <string_view>

#include "cli/command_line.h"

namespace omprr {

// Fills in `script`, which is completion.bash, with the commands, their options
// and the backends.
std::string BashCompletion(const cli::CommandDescription& omprr,
                           std::string_view script);

}  // namespace omprr

#endif  // OMPRR_PACKAGING_COMPLETION_H_
