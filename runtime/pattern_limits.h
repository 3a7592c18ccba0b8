#ifndef OMPRR_RUNTIME_PATTERN_LIMITS_H_
#define OMPRR_RUNTIME_PATTERN_LIMITS_H_

#include <string_view>

#include "absl/status/status.h"

namespace omprr {

// Refuses an extended regular expression on which glibc's regcomp or regexec
// could exhaust the stack, the memory or the user. Bad syntax is left to them.
absl::Status CheckPatternLimits(std::string_view pattern);

}  // namespace omprr

#endif  // OMPRR_RUNTIME_PATTERN_LIMITS_H_
