#ifndef OMPRR_SIM_HSA_ISA_ASSEMBLY_H_
#define OMPRR_SIM_HSA_ISA_ASSEMBLY_H_

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "sim/hsa/isa/instruction.h"

namespace omprr::sim::hsa {

// One line from the disassembler, which a decoder consumes piece by piece.
// Anything malformed or left over makes Finish fail, so that no modifier is
// ever ignored by accident. The line must outlive this object.
class Assembly {
 public:
  explicit Assembly(std::string_view line);

  // Without the suffix that names the encoding (_e32, _e64, _sdwa, _dpp).
  std::string_view mnemonic() const { return mnemonic_; }
  size_t operands_left() const { return operands_.size() - next_operand_; }

  // "off" gives an absent operand.
  Operand TakeOperand(Type type = Type::kInt32);
  // As above, but anything except a register of that kind is an error.
  Operand TakeRegister(Operand::Kind kind);
  std::string_view TakeOperandText();

  // Modifiers: "glc", "dst_sel:WORD_1", "offset:16" and "op_sel:[0,1]".
  bool TakeFlag(std::string_view name);
  std::optional<std::string_view> TakeText(std::string_view name);
  std::optional<int64_t> TakeNumber(std::string_view name);
  std::vector<int> TakeList(std::string_view name);

  int64_t Number(std::string_view text);
  void Reject(std::string_view piece);
  void IgnoreRest();
  absl::Status Finish() const;

 private:
  Operand ParseValue(std::string_view text, Type type);

  std::string_view mnemonic_;
  std::vector<std::string_view> operands_;
  std::vector<std::string_view> modifiers_;
  size_t next_operand_ = 0;
  std::string rejected_;
};

}  // namespace omprr::sim::hsa

#endif  // OMPRR_SIM_HSA_ISA_ASSEMBLY_H_
