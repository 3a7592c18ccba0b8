#ifndef OMPRR_SIM_HSA_ISA_ATOMICS_H_
#define OMPRR_SIM_HSA_ISA_ATOMICS_H_

#include <optional>
#include <string_view>

#include "sim/hsa/isa/instruction.h"

namespace omprr::sim::hsa {

// `name` is what follows "_atomic_" in a flat, global or buffer mnemonic.
std::optional<Transfer> FindMemoryAtomic(std::string_view name);

// The two parts of a mnemonic such as ds_add_rtn_u32: "add" and "u32".
std::optional<Transfer> FindLdsAtomic(std::string_view operation,
                                      std::string_view type);

}  // namespace omprr::sim::hsa

#endif  // OMPRR_SIM_HSA_ISA_ATOMICS_H_
