#ifndef OMPRR_SIM_CUDA_PTX_BUILTINS_H_
#define OMPRR_SIM_CUDA_PTX_BUILTINS_H_

#include <vector>

#include "sim/cuda/ptx/code.h"

namespace omprr::sim::ptx {

// The functions that the driver gives every module: vprintf, malloc, free and
// __assertfail.
std::vector<Function> Builtins();

}  // namespace omprr::sim::ptx

#endif  // OMPRR_SIM_CUDA_PTX_BUILTINS_H_
