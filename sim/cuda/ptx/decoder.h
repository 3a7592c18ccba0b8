#ifndef OMPRR_SIM_CUDA_PTX_DECODER_H_
#define OMPRR_SIM_CUDA_PTX_DECODER_H_

#include <cstdint>
#include <initializer_list>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

#include "sim/cuda/ptx/code.h"
#include "sim/cuda/ptx/symbols.h"
#include "sim/cuda/ptx/syntax.h"

namespace omprr::sim::ptx {

// Turns one function's statements into instructions. The instruction families
// in instructions.h use the public methods to consume the current statement's
// modifiers and operands. A statement that no family emits anything for, or
// that has something left over, becomes an instruction that faults.
class Decoder {
 public:
  // Fills in `function` from its syntax.
  static void Decode(Function& function, const UnitSymbols& symbols);

  // The opcode without its modifiers.
  std::string_view name() const { return name_; }
  bool in_kernel() const { return syntax_.is_kernel; }

  // Modifiers. The types are consumed beforehand, into `modifiers`.
  bool Take(std::string_view modifier);
  // The position in `choices` of the one that is present, or -1.
  int TakeOneOf(std::initializer_list<std::string_view> choices);
  Space TakeSpace();
  Modifiers& modifiers() { return modifiers_; }
  Type type() const { return modifiers_.type; }

  // Operands, in order.
  bool HasOperand() const;
  const OperandSyntax& PeekOperand();
  const OperandSyntax& NextOperand();
  Operand Source(Type type = kB64) { return Source(NextOperand(), type); }
  Operand Destination() { return Destination(NextOperand()); }
  Operand Source(const OperandSyntax& operand, Type type = kB64);
  Operand Destination(const OperandSyntax& operand);
  // Both halves of `first|second`.
  std::pair<Operand, std::optional<Operand>> DestinationPair();

  Operand Constant(uint64_t bits);
  Operand Temporary();
  Operand CarryFlag();

  // The registers of a .param variable that is private to the thread, or of a
  // register or literal. Empty for anything else.
  std::vector<Operand> Pieces(const OperandSyntax& operand);
  // The variable that `name` declares in this function or its module, or null.
  const VariableSyntax* FindVariable(std::string_view name);
  const Function* FindFunction(std::string_view name);
  const BranchList* FindBranchList(std::string_view name) const;

  // The reference lasts until the next instruction is emitted.
  Instruction& Emit(Handler handler, std::initializer_list<Operand> operands,
                    Flow flow = Flow::kNext);
  // With a predicate, only for the lanes in which that holds.
  void EmitBranch(std::string_view label,
                  std::optional<Operand> predicate = std::nullopt);
  void EmitCall(CallSite call, Operand address);

  // Marks the statement as one that cannot run.
  void Reject(std::string_view reason = "");

 private:
  // A variable that belongs to the function.
  struct Local {
    const VariableSyntax* variable = nullptr;
    std::optional<uint32_t> first_register;
    std::optional<Operand> address;  // Holds its address in local memory.
    std::unordered_map<std::string_view, Operand> numbered;  // For `%r<N>`.
  };
  using ScopedName = std::pair<int, std::string_view>;

  Decoder(Function& function, const UnitSymbols& symbols);

  void DeclareVariables();
  void DecodeBody();
  void DecodeStatement(const Statement& statement);
  void SplitOpcode(std::string_view opcode);
  void ReplaceWithFault(size_t first_instruction);
  void Finish();

  Local* FindLocal(std::string_view name);
  std::optional<size_t> FindLabel(std::string_view name, int scope) const;
  std::optional<Operand> FindRegister(std::string_view name);
  uint32_t FirstRegister(Local& local);
  bool IsKernelParameter(const VariableSyntax& variable) const;
  Operand AddressOf(std::string_view name, uint64_t offset);
  Operand StackAddress(Local& local);

  Function& function_;
  const FunctionSyntax& syntax_;
  const UnitSymbols& symbols_;
  std::map<ScopedName, Local> locals_;
  std::map<ScopedName, size_t> labels_;
  std::unordered_map<uint64_t, Operand> constants_;
  std::optional<Operand> carry_flag_;
  std::vector<Instruction> prologue_;
  std::vector<uint32_t> first_instruction_of_statement_;

  // The statement being decoded.
  const Statement* statement_ = nullptr;
  std::string_view name_;
  std::vector<std::string_view> unused_modifiers_;
  Modifiers modifiers_;
  size_t next_operand_ = 0;
  Operand guard_;
  std::optional<std::string> rejection_;
};

}  // namespace omprr::sim::ptx

#endif  // OMPRR_SIM_CUDA_PTX_DECODER_H_
