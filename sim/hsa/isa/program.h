#ifndef OMPRR_SIM_HSA_ISA_PROGRAM_H_
#define OMPRR_SIM_HSA_ISA_PROGRAM_H_

#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "sim/hsa/isa/disassembler.h"
#include "sim/hsa/isa/instruction.h"

namespace omprr::sim::hsa {

// Decodes a line of the disassembler's output. An instruction that the
// simulator lacks is an Unimplemented error that names it.
absl::StatusOr<Instruction> DecodeInstruction(std::string_view text);

// The machine code of one loaded code object. An instruction is decoded when it
// is first reached, so code that never runs costs nothing. Not thread-safe.
class Program {
 public:
  // `functions` holds names by address.
  Program(uint64_t address, std::vector<std::byte> code,
          std::map<uint64_t, std::string> functions);

  // Fails with OutOfRange if `pc` is not in the code.
  absl::StatusOr<const Instruction*> At(uint64_t pc);

  // "function+0x1c".
  std::string Locate(uint64_t pc) const;

 private:
  absl::StatusOr<Instruction> Decode(uint64_t pc);
  void LookForDivisionGuess(const Instruction& first);

  uint64_t address_;
  std::vector<std::byte> code_;
  std::map<uint64_t, std::string> functions_;
  std::vector<std::unique_ptr<Instruction>> decoded_;
  std::set<uint64_t> division_guesses_;  // Their addresses.
  std::optional<Disassembler> disassembler_;
};

}  // namespace omprr::sim::hsa

#endif  // OMPRR_SIM_HSA_ISA_PROGRAM_H_
