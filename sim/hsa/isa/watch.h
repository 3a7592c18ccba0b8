#ifndef OMPRR_SIM_HSA_ISA_WATCH_H_
#define OMPRR_SIM_HSA_ISA_WATCH_H_

#include <cstdint>
#include <optional>

#include "sim/core/check/checker.h"
#include "sim/hsa/isa/instruction.h"

namespace omprr::sim::hsa {

// Tells the checker what one workgroup's instructions do.
class Watch {
 public:
  enum class Action : uint8_t { kLoad, kScalarLoad, kStore, kUpdate };

  Watch(Checker& checker, uint64_t workgroup)
      : checker_(checker), team_(checker.StartTeam(workgroup)) {}

  // Call it after the instruction, even one that faulted. `addresses` is by
  // lane. Of a store, `changing_lanes` are those that changed the memory.
  void Access(const Wave& wave, const Instruction& instruction, Action action,
              uint64_t lanes, const uint64_t* addresses,
              uint64_t changing_lanes = 0);
  void Fence(const Wave& wave);
  void Barrier(const Instruction& instruction) {
    checker_.Barrier(team_, &instruction);
  }

 private:
  bool IsSoftwareBarrier(const Wave& wave, const Instruction& instruction,
                         Action action, uint64_t lanes, uint64_t address);

  Checker& checker_;
  Checker::Team team_;
  // The address of the count of waves at OpenMP's own barrier.
  std::optional<uint64_t> arrivals_;
};

}  // namespace omprr::sim::hsa

#endif  // OMPRR_SIM_HSA_ISA_WATCH_H_
