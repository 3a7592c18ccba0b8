#ifndef OMPRR_SIM_HSA_ISA_MEMORY_UNIT_H_
#define OMPRR_SIM_HSA_ISA_MEMORY_UNIT_H_

#include <cstdint>

#include "sim/hsa/isa/instruction.h"

namespace omprr::sim::hsa {

// How an instruction forms its addresses.
enum class Addressing : uint8_t { kFlat, kGlobal, kScratch, kBuffer, kLds };

enum class MemoryAction : uint8_t {
  kLoad,
  kStore,
  kAtomic,
  kLoadTwo,  // LDS only: two elements, each with its own offset.
  kStoreTwo,
};

Instruction::Handler MemoryHandler(Addressing addressing, MemoryAction action);

void ExecuteScalarLoad(Wave& wave, const Instruction& instruction);

// The buffer resource through which a kernel reaches its scratch memory. Every
// wave sees its own at the same address.
inline constexpr uint64_t kScratchBase = 0x7fff'0000'0000;
inline constexpr uint32_t kSwizzleEnable = 1u << 31;  // In word 1.
inline constexpr uint32_t kAddThreadId = 1u << 23;    // In word 3.

}  // namespace omprr::sim::hsa

#endif  // OMPRR_SIM_HSA_ISA_MEMORY_UNIT_H_
