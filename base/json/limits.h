#ifndef OMPRR_BASE_JSON_LIMITS_H_
#define OMPRR_BASE_JSON_LIMITS_H_

// The JSON library recurses as deep as its input nests, and holds every value.
// These look first, in constant memory, and leave bad syntax for it to report.

#include <string_view>

#include "absl/status/status.h"

namespace omprr {

// A message follows the name of what was checked: "nests deeper than...".
absl::Status CheckJsonLimits(std::string_view text);
// Also refuses floating-point numbers, which the library would cast unchecked.
absl::Status CheckMessagePackLimits(std::string_view bytes);

}  // namespace omprr

#endif  // OMPRR_BASE_JSON_LIMITS_H_
