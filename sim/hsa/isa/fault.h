#ifndef OMPRR_SIM_HSA_ISA_FAULT_H_
#define OMPRR_SIM_HSA_ISA_FAULT_H_

#include <cstdint>
#include <string>

namespace omprr::sim::hsa {

// Why a kernel stopped early.
struct Fault {
  enum class Kind : uint8_t {
    kPageNotPresent,
    kReadOnly,
    kNotExecutable,
    kApertureViolation,  // Outside LDS or scratch, or a misaligned atomic.
    kIllegalInstruction,
    kTrap,
  };

  Kind kind = Kind::kTrap;
  uint64_t address = 0;  // Of the access, if there was one.
  std::string message;
  // As in "heat.c:12". Empty if it is not known.
  std::string place;
};

}  // namespace omprr::sim::hsa

#endif  // OMPRR_SIM_HSA_ISA_FAULT_H_
