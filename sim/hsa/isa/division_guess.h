#ifndef OMPRR_SIM_HSA_ISA_DIVISION_GUESS_H_
#define OMPRR_SIM_HSA_ISA_DIVISION_GUESS_H_

#include <cstdint>
#include <optional>

#include "absl/functional/function_ref.h"
#include "sim/hsa/isa/instruction.h"

namespace omprr::sim::hsa {

// The compiler's exact divisions start from a `v_rcp`, and correct its error.
// Nearly every kernel has one, and its results owe nothing to that guess.
//
// If `first` shows that it or a later instruction is such a guess, this returns
// the guess's address. `next` gives the following instructions in turn, then
// nothing. Where there is any doubt, no guess is found.
std::optional<uint64_t> FindDivisionGuess(
    const Instruction& first,
    absl::FunctionRef<std::optional<Instruction>()> next);

}  // namespace omprr::sim::hsa

#endif  // OMPRR_SIM_HSA_ISA_DIVISION_GUESS_H_
