#ifndef OMPRR_SIM_HSA_ISA_LAUNCH_H_
#define OMPRR_SIM_HSA_ISA_LAUNCH_H_

#include <array>
#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <vector>

#include "sim/core/launch_log.h"
#include "sim/core/schedule.h"
#include "sim/core/variation.h"
#include "sim/hsa/isa/fault.h"
#include "sim/hsa/isa/global_memory.h"
#include "sim/hsa/isa/kernel_descriptor.h"
#include "sim/hsa/isa/program.h"
#include "sim/hsa/isa/watch.h"
#include "sim/hsa/isa/wave.h"

namespace omprr::sim::hsa {

// What the packet processor hands to the compute units.
struct LaunchParameters {
  using Size = std::array<uint32_t, 3>;

  Size Workgroups() const;

  KernelDescriptor descriptor = {};
  uint64_t entry = 0;
  Size grid = {1, 1, 1};  // In work-items.
  Size workgroup = {1, 1, 1};
  uint32_t group_bytes = 0;
  uint32_t private_bytes = 0;
  uint64_t packet_address = 0;
  uint64_t queue_address = 0;
  uint64_t kernarg_address = 0;
  uint64_t dispatch_id = 0;
};

// A kernel in progress. It runs in slices, so that its caller can give up.
class Launch {
 public:
  Launch(std::shared_ptr<Program> program, const LaunchParameters& parameters,
         const GlobalMemory& memory, uint64_t seed, Variation variation,
         checks::Session* checks);

  // Runs about `instructions` wave instructions. Where a slice ends has no
  // effect on the schedule.
  void Run(uint64_t instructions);

  bool finished() const;
  const std::optional<Fault>& fault() const { return fault_; }
  // All that have run.
  ApproximateInstructions approximate_instructions() const;
  // Without those that were only ever a division's first guess.
  ApproximateInstructions uncorrected_instructions() const;

 private:
  struct Workgroup {
    uint64_t index = 0;
    LaunchParameters::Size id = {};
    std::vector<std::byte> lds;
    std::vector<std::unique_ptr<Wave>> waves;
    int running = 0;  // Waves that have not ended.
    int at_barrier = 0;
    const Instruction* barrier = nullptr;
    std::unique_ptr<Watch> watch;  // Null unless the launch is checked.
  };
  struct Approximation {
    Direction direction = Direction::kNone;
    bool uncorrected = false;
  };
  struct Turn {
    Workgroup* workgroup;
    Wave* wave;
  };

  void StartRound();
  void StartWorkgroup();
  void SetUpScalarRegisters(const Workgroup& workgroup, int wave_index,
                            Wave& wave) const;
  // Null after a fault.
  const Instruction* Fetch(const Turn& turn, const Instruction& previous);
  // Lists the instruction, and says how its results are to vary.
  Direction NoteApproximate(const Instruction& instruction);
  void TakeTurn(const Turn& turn);
  void RecordFault(const Workgroup& workgroup, Fault fault, uint64_t pc);

  std::shared_ptr<Program> program_;
  LaunchParameters parameters_;
  GlobalMemory memory_;
  Schedule schedule_;
  std::unique_ptr<Checker> checker_;
  Instruction before_entry_;  // Stands for the last one of a new wave.

  std::vector<std::unique_ptr<Workgroup>> resident_;
  std::vector<std::unique_ptr<Wave>> spare_waves_;
  size_t resident_limit_;
  int rounds_without_an_end_ = 0;
  std::vector<Turn> round_;
  size_t next_turn_ = 0;

  uint64_t clock_ = 0;  // Wave instructions so far.
  Variation variation_;
  std::map<const char*, Approximation> approximate_;  // Those that have run.
  std::optional<Fault> fault_;
};

}  // namespace omprr::sim::hsa

#endif  // OMPRR_SIM_HSA_ISA_LAUNCH_H_
