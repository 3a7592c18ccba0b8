#ifndef OMPRR_SIM_HSA_ISA_UNITS_H_
#define OMPRR_SIM_HSA_ISA_UNITS_H_

#include "sim/hsa/isa/assembly.h"
#include "sim/hsa/isa/instruction.h"

// The execution units. Each decoder returns false, and consumes nothing, if the
// mnemonic is not one of its own.
namespace omprr::sim::hsa {

bool DecodeScalarArithmetic(Assembly& assembly, Instruction& instruction);
bool DecodeControl(Assembly& assembly, Instruction& instruction);
bool DecodeVectorArithmetic(Assembly& assembly, Instruction& instruction);
bool DecodeCrossLane(Assembly& assembly, Instruction& instruction);
bool DecodeMemory(Assembly& assembly, Instruction& instruction);

// Consumes a DPP modifier, if there is one.
void DecodeLanePermutation(Assembly& assembly, Instruction& instruction);

}  // namespace omprr::sim::hsa

#endif  // OMPRR_SIM_HSA_ISA_UNITS_H_
