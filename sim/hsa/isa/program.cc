#include "sim/hsa/isa/program.h"

#include <bitset>
#include <utility>

#include "absl/strings/str_format.h"
#include "base/status_macros.h"
#include "sim/hsa/isa/division_guess.h"
#include "sim/hsa/isa/units.h"

namespace omprr::sim::hsa {

absl::StatusOr<Instruction> DecodeInstruction(std::string_view text) {
  Assembly assembly(text);
  Instruction instruction;
  instruction.text = text;
  for (const auto decode : {DecodeVectorArithmetic, DecodeScalarArithmetic,
                            DecodeControl, DecodeCrossLane, DecodeMemory}) {
    if (!decode(assembly, instruction)) continue;
    RETURN_IF_ERROR(assembly.Finish());
    return instruction;
  }
  return absl::UnimplementedError(
      absl::StrCat("the simulator does not implement ", assembly.mnemonic()));
}

Program::Program(std::string processor, uint64_t address,
                 std::vector<std::byte> code,
                 std::map<uint64_t, std::string> functions)
    : processor_(std::move(processor)),
      address_(address),
      code_(std::move(code)),
      functions_(std::move(functions)),
      decoded_(code_.size() / 4) {}

absl::StatusOr<const Instruction*> Program::At(uint64_t pc) {
  const uint64_t offset = pc - address_;
  if (offset % 4 != 0 || offset / 4 >= decoded_.size()) {
    return absl::OutOfRangeError(
        absl::StrFormat("a jump to 0x%x left the code object's code", pc));
  }
  if (decoded_[offset / 4] != nullptr) return decoded_[offset / 4].get();
  ASSIGN_OR_RETURN(Instruction instruction, Decode(pc));
  LookForDivisionGuess(instruction);
  instruction.is_division_guess = division_guesses_.contains(pc);
  decoded_[offset / 4] = std::make_unique<Instruction>(std::move(instruction));
  return decoded_[offset / 4].get();
}

absl::StatusOr<Instruction> Program::Decode(uint64_t pc) {
  if (!disassembler_) {
    ASSIGN_OR_RETURN(disassembler_, Disassembler::Create(processor_));
  }
  ASSIGN_OR_RETURN(
      const Disassembler::Line line,
      disassembler_->Decode(std::span(code_).subspan(pc - address_)));
  ASSIGN_OR_RETURN(Instruction instruction,
                   WithContext(line.text, DecodeInstruction(line.text)));
  instruction.size = line.size;
  instruction.pc = pc;
  return instruction;
}

void Program::LookForDivisionGuess(const Instruction& first) {
  uint64_t pc = first.pc + first.size;
  const auto next = [&]() -> std::optional<Instruction> {
    if (pc - address_ >= code_.size()) return std::nullopt;
    absl::StatusOr<Instruction> instruction = Decode(pc);
    if (!instruction.ok()) return std::nullopt;
    pc += instruction->size;
    return *std::move(instruction);
  };
  if (const std::optional<uint64_t> guess = FindDivisionGuess(first, next)) {
    division_guesses_.insert(*guess);
  }
}

checks::Place Program::PlaceAt(uint64_t pc) {
  if (!lines_.has_value()) lines_ = LineTable::Read(std::move(file_));
  return lines_->PlaceAt(pc - base_);
}

std::vector<checks::Place> Program::UsesAt(uint64_t pc) {
  std::bitset<kScalarRegisters + kVectorRegisters> derived;
  const auto registers = [&](const Operand& operand) {
    decltype(derived) bits;
    if (!operand.is_vector() && operand.kind != Operand::Kind::kScalar)
      return bits;
    for (int i = 0; i < operand.count; ++i) bits.set(i);
    return bits << (operand.index + operand.is_vector() * kScalarRegisters);
  };
  std::vector<checks::Place> uses;
  for (int i = 0; i < checks::kFarthestUse && pc - address_ < code_.size();
       ++i) {
    const absl::StatusOr<Instruction> next = Decode(pc);
    if (!next.ok() || next->text.starts_with("s_endpgm") ||
        next->text.starts_with("s_setpc"))
      break;
    auto read = registers(next->address) | registers(next->base);
    for (const Operand& source : next->sources) read |= registers(source);
    const bool is_use = (read & derived).any();
    if (is_use) AddUse(PlaceAt(pc), uses);
    const auto written = registers(next->destination);
    derived = is_use || i == 0 ? derived | written : derived & ~written;
    pc += next->size;
  }
  return uses;
}

std::string Program::Locate(uint64_t pc) const {
  auto after = functions_.upper_bound(pc);
  if (after == functions_.begin() || pc - address_ >= code_.size()) {
    return absl::StrFormat("0x%x", pc);
  }
  const auto& [start, name] = *--after;
  return absl::StrFormat("%s+0x%x", name, pc - start);
}

}  // namespace omprr::sim::hsa
