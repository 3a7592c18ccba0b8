#ifndef OMPRR_SIM_CUDA_ENTRY_H_
#define OMPRR_SIM_CUDA_ENTRY_H_

#include <cuda.h>

#include <string_view>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "sim/cuda/driver.h"

namespace omprr::sim::cuda {

// The bodies of the API's functions run through these, one at a time in the
// whole process. They apply OMPRR_SIM_FAIL and report what went wrong.
CUresult Call(std::string_view function,
              absl::FunctionRef<absl::Status(Driver&)> body);
CUresult CallInContext(std::string_view function,
                       absl::FunctionRef<absl::Status(Driver&, Context&)> body);
CUresult CallOnStream(std::string_view function, CUstream stream,
                      absl::FunctionRef<absl::Status(Driver&, Stream&)> body);

}  // namespace omprr::sim::cuda

#endif  // OMPRR_SIM_CUDA_ENTRY_H_
