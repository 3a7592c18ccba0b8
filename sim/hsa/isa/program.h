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

#include "sim/core/check/line_table.h"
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
  Program(std::string processor, uint64_t address, std::vector<std::byte> code,
          std::map<uint64_t, std::string> functions);

  // Fails with OutOfRange if `pc` is not in the code.
  absl::StatusOr<const Instruction*> At(uint64_t pc);

  // "function+0x1c".
  std::string Locate(uint64_t pc) const;

  // `file` is the code object, which was loaded at `base`. Its lines are read
  // when they are first needed.
  void KeepLinesOf(std::string file, uint64_t base) {
    file_ = std::move(file);
    base_ = base;
  }
  checks::Place PlaceAt(uint64_t pc);
  // The places that the result of the instruction there first goes to.
  std::vector<checks::Place> UsesAt(uint64_t pc);

 private:
  absl::StatusOr<Instruction> Decode(uint64_t pc);
  void LookForDivisionGuess(const Instruction& first);

  std::string processor_;
  uint64_t address_;
  std::vector<std::byte> code_;
  std::map<uint64_t, std::string> functions_;
  std::vector<std::unique_ptr<Instruction>> decoded_;
  std::set<uint64_t> division_guesses_;  // Their addresses.
  std::optional<Disassembler> disassembler_;
  std::string file_;
  uint64_t base_ = 0;
  std::optional<LineTable> lines_;
};

}  // namespace omprr::sim::hsa

#endif  // OMPRR_SIM_HSA_ISA_PROGRAM_H_
