#ifndef OMPRR_SIM_CUDA_PTX_FUSION_H_
#define OMPRR_SIM_CUDA_PTX_FUSION_H_

#include "sim/cuda/ptx/code.h"

namespace omprr::sim::ptx {

// Finds each `add` or `sub` that takes the result of an earlier `mul`, directly
// or through `mov` and `neg`, where neither names a rounding. ptxas may fuse
// such a pair. The pair is then listed when it runs, and is fused if the
// launch's variation names it.
//
// ptxas 12.6 leaves a pair apart if the product has another kind of use, or is
// made in another basic block. The ISA promises neither, so those count too.
void FindFusablePairs(Function& function);

}  // namespace omprr::sim::ptx

#endif  // OMPRR_SIM_CUDA_PTX_FUSION_H_
