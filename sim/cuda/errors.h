#ifndef OMPRR_SIM_CUDA_ERRORS_H_
#define OMPRR_SIM_CUDA_ERRORS_H_

#include <cuda.h>

#include <string_view>

#include "absl/status/status.h"

namespace omprr::sim::cuda {

// A failure that the caller sees as `result`. A message is printed on stderr,
// so leave it out where failing is an ordinary answer.
absl::Status Error(CUresult result, std::string_view message = "");

// A status that did not come from Error is a misuse, or a lack of memory.
CUresult ResultOf(const absl::Status& status);

// For ptx::Outcome::fault.
CUresult ResultOfFault(const absl::Status& fault);

// CUDA_ERROR_INVALID_VALUE, saying `expectation`, unless `holds`.
absl::Status Require(bool holds, std::string_view expectation);

// Writes a result through the caller's pointer, which must not be null.
template <typename T, typename Value>
absl::Status Give(T* out, Value value) {
  if (out != nullptr) *out = value;
  return Require(out != nullptr, "the result pointer must not be null");
}

// Prints one line on stderr, saying that it comes from the simulator.
void Report(std::string_view message);

}  // namespace omprr::sim::cuda

#endif  // OMPRR_SIM_CUDA_ERRORS_H_
