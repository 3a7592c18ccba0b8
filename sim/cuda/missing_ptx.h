#ifndef OMPRR_SIM_CUDA_MISSING_PTX_H_
#define OMPRR_SIM_CUDA_MISSING_PTX_H_

#include <string>

#include "sim/cuda/cubin.h"

namespace omprr::sim::cuda {

// From LLVM 22, part of OpenMP's device runtime is compiled while a program is
// linked, and leaves no PTX in the cubin. This stands in for that part: its
// variables, as zeros, and the few functions that have no state. Any other
// definition of the same name wins.
std::string PtxForWhatIsMissing(const Cubin& cubin);

}  // namespace omprr::sim::cuda

#endif  // OMPRR_SIM_CUDA_MISSING_PTX_H_
