#ifndef OMPRR_SIM_HSA_ERRORS_H_
#define OMPRR_SIM_HSA_ERRORS_H_

#include <hsa/hsa.h>
#include <hsa/hsa_ext_amd.h>

#include <string_view>

#include "absl/status/status.h"

namespace omprr::sim::hsa {

// A failure that the caller sees as `code`, which is an hsa_status_t or one of
// AMD's additions. A message is printed on stderr, so leave it out where
// failing is an ordinary answer.
absl::Status Error(int code, std::string_view message = "");

// A status that did not come from Error is a misuse, or a lack of memory.
hsa_status_t CodeOf(const absl::Status& status);

// Fails with HSA_STATUS_ERROR_INVALID_ARGUMENT.
absl::Status Require(bool condition, std::string_view rule);

// Null for an unknown code.
const char* DescribeCode(int code);

// Prints one line on stderr, saying that it comes from the simulator.
void Report(std::string_view message);

}  // namespace omprr::sim::hsa

#endif  // OMPRR_SIM_HSA_ERRORS_H_
