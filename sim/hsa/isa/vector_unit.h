#ifndef OMPRR_SIM_HSA_ISA_VECTOR_UNIT_H_
#define OMPRR_SIM_HSA_ISA_VECTOR_UNIT_H_

#include "sim/hsa/isa/instruction.h"

namespace omprr::sim::hsa {

// Runs the instruction's operation once.
void ExecuteVector(Wave& wave, const Instruction& instruction);

// Runs it on `sources` and again on `high_sources`, for the two halves of a
// register or the two registers of a pair.
void ExecutePacked(Wave& wave, const Instruction& instruction);

}  // namespace omprr::sim::hsa

#endif  // OMPRR_SIM_HSA_ISA_VECTOR_UNIT_H_
