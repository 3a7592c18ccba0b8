#ifndef OMPRR_SIM_CUDA_PTX_RANKING_H_
#define OMPRR_SIM_CUDA_PTX_RANKING_H_

#include <span>

#include "sim/cuda/ptx/code.h"

namespace omprr::sim::ptx {

// Sets each instruction's rank, so that a block comes after all that lead to it
// and a loop's exits come after its whole body. Running the lowest rank first
// then brings diverged lanes together again, however the compiler laid out the
// code. The last instruction must not fall through.
void RankInstructions(std::span<Instruction> code);

}  // namespace omprr::sim::ptx

#endif  // OMPRR_SIM_CUDA_PTX_RANKING_H_
