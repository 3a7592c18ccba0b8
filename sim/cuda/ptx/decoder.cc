#include "sim/cuda/ptx/decoder.h"

#include <algorithm>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "sim/core/host_pages.h"
#include "sim/cuda/ptx/elementwise.h"
#include "sim/cuda/ptx/fusion.h"
#include "sim/cuda/ptx/instructions.h"
#include "sim/cuda/ptx/ranking.h"
#include "sim/cuda/ptx/warp.h"

namespace omprr::sim::ptx {
namespace {

constexpr uint64_t kPieceSize = sizeof(uint64_t);

// Anything larger could not be passed on a thread's stack either. The cap keeps
// such a declaration from exhausting the host; using the excess is rejected.
uint32_t PieceCount(const VariableSyntax& variable) {
  return AlignUp(std::min(variable.size, kMaxStackBytes), kPieceSize) /
         kPieceSize;
}

Operand Register(uint32_t index) { return {Operand::kRegister, index}; }

bool FailWhenRun(Warp& warp, const Instruction& instruction, Mask lanes) {
  return warp.Fail(lanes, absl::UnimplementedError(
                              warp.function().errors[instruction.target]));
}

bool TakeStackAddress(Warp& warp, const Instruction& instruction,
                      Mask /*lanes*/) {
  warp[instruction.operands[0]].fill(warp.frame_base() + instruction.offset);
  return true;
}

}  // namespace

void Decoder::Decode(Function& function, const UnitSymbols& symbols) {
  Decoder decoder(function, symbols);
  decoder.DeclareVariables();
  decoder.DecodeBody();
  decoder.Finish();
}

Decoder::Decoder(Function& function, const UnitSymbols& symbols)
    : function_(function), syntax_(*function.syntax), symbols_(symbols) {
  Constant(~uint64_t{0});
}

void Decoder::DeclareVariables() {
  const auto declare = [this](const VariableSyntax& variable) -> Local& {
    return locals_[{variable.scope, variable.name}] = {.variable = &variable};
  };
  for (const VariableSyntax& result : syntax_.results) {
    FirstRegister(declare(result));
  }
  function_.result_count = function_.register_count;
  for (const VariableSyntax& parameter : syntax_.parameters) {
    Local& local = declare(parameter);
    if (!in_kernel()) {
      FirstRegister(local);
      continue;
    }
    const uint64_t offset =
        AlignUp(function_.kernel_parameter_bytes, parameter.alignment);
    function_.kernel_parameters.push_back({offset, parameter.size});
    function_.kernel_parameter_bytes = offset + parameter.size;
    local.address = Constant(offset);
  }
  function_.argument_count = function_.register_count - function_.result_count;
  for (const VariableSyntax& variable : syntax_.variables) declare(variable);
  for (const Label& label : syntax_.labels) {
    labels_[{label.scope, label.name}] = label.statement;
  }
}

void Decoder::DecodeBody() {
  const std::vector<Statement>& statements = syntax_.statements;
  std::vector<bool> is_target(statements.size() + 1);
  for (const Statement& statement : statements) {
    if (!statement.opcode.starts_with("br") || statement.operands.empty())
      continue;
    const auto mark = [&](std::string_view label) {
      if (auto target = FindLabel(label, statement.scope))
        is_target[*target] = true;
    };
    mark(statement.operands[0].name);
    if (const BranchList* list = FindBranchList(statement.operands.back().name))
      std::ranges::for_each(list->labels, mark);
  }
  std::vector<Instruction>& code = function_.code;
  for (size_t i = 0; i <= statements.size(); ++i) {
    first_instruction_of_statement_.push_back(code.size());
    if (is_target[i]) code.push_back({.flow = Flow::kJoin});
    if (i < statements.size()) DecodeStatement(statements[i]);
  }
  code.push_back({.flow = Flow::kReturn});
}

void Decoder::Finish() {
  std::vector<Instruction>& code = function_.code;
  for (Instruction& instruction : code) {
    if (instruction.flow != Flow::kBranch) continue;
    instruction.target =
        prologue_.size() + first_instruction_of_statement_[instruction.target];
  }
  code.insert(code.begin(), prologue_.begin(), prologue_.end());
  RankInstructions(code);
  FindFusablePairs(function_);
}

void Decoder::SplitOpcode(std::string_view opcode) {
  name_ = opcode.substr(0, opcode.find('.'));
  modifiers_ = {};
  unused_modifiers_.clear();
  int types = 0;
  for (const std::string_view word :
       absl::StrSplit(opcode.substr(name_.size()), '.', absl::SkipEmpty())) {
    const std::optional<Type> type = Type::Named(word);
    if (!type || type->bits > 64 || types == 2) {
      unused_modifiers_.push_back(word);
      continue;
    }
    if (types++ == 0) modifiers_.type = *type;
    modifiers_.source_type = *type;
  }
}

void Decoder::DecodeStatement(const Statement& statement) {
  statement_ = &statement;
  next_operand_ = 0;
  rejection_.reset();
  SplitOpcode(statement.opcode);
  guard_ = {};
  if (statement.guard) {
    guard_ = Destination(OperandSyntax{.name = statement.guard->name});
  }

  const size_t first = function_.code.size();
  // The arithmetic families come last, since they go by type and not by name.
  for (const auto family :
       {DecodeMemory, DecodeMove, DecodeComparison, DecodeConversion,
        DecodeControl, DecodeAtomic, DecodeInteger, DecodeFloat}) {
    family(*this);
    if (rejection_ || function_.code.size() > first) break;
  }
  if (function_.code.size() == first || !unused_modifiers_.empty() ||
      HasOperand()) {
    Reject();
  }
  if (rejection_) ReplaceWithFault(first);
}

void Decoder::ReplaceWithFault(size_t first_instruction) {
  function_.code.resize(first_instruction);
  Emit(FailWhenRun, {}).target = function_.errors.size();
  function_.errors.push_back(*rejection_);
}

void Decoder::Reject(std::string_view reason) {
  if (rejection_) return;
  rejection_ = reason.empty()
                   ? absl::StrCat("unknown instruction ", statement_->opcode)
                   : std::string(reason);
}

bool Decoder::Take(std::string_view modifier) {
  return std::erase(unused_modifiers_, modifier) > 0;
}

int Decoder::TakeOneOf(std::initializer_list<std::string_view> choices) {
  const auto* taken = std::ranges::find_if(
      choices, [this](std::string_view choice) { return Take(choice); });
  return taken == choices.end() ? -1 : taken - choices.begin();
}

Space Decoder::TakeSpace() {
  for (const std::string_view modifier : unused_modifiers_) {
    const std::optional<Space> space = SpaceNamed(modifier);
    if (space && space != Space::kRegister) {
      Take(modifier);
      return modifiers_.space = *space;
    }
  }
  return Space::kGeneric;
}

bool Decoder::HasOperand() const {
  return next_operand_ < statement_->operands.size();
}

const OperandSyntax& Decoder::PeekOperand() {
  if (HasOperand()) return statement_->operands[next_operand_];
  Reject("an operand is missing");
  static const auto* const kMissing =
      new OperandSyntax{.kind = OperandSyntax::kLiteral};
  return *kMissing;
}

const OperandSyntax& Decoder::NextOperand() {
  const OperandSyntax& operand = PeekOperand();
  ++next_operand_;
  return operand;
}

Operand Decoder::Constant(uint64_t bits) {
  const auto [entry, is_new] = constants_.try_emplace(
      bits, Operand{Operand::kConstant,
                    static_cast<uint32_t>(function_.constants.size())});
  if (is_new) function_.constants.emplace_back().fill(bits);
  return entry->second;
}

Operand Decoder::Temporary() { return Register(function_.register_count++); }

Operand Decoder::CarryFlag() {
  if (!carry_flag_) carry_flag_ = Temporary();
  return *carry_flag_;
}

Decoder::Local* Decoder::FindLocal(std::string_view name) {
  const size_t digits = name.find_last_not_of("0123456789") + 1;
  uint64_t number = 0;
  const bool numbered = absl::SimpleAtoi(name.substr(digits), &number);
  for (int scope = statement_->scope; scope >= 0;
       scope = syntax_.parent_scopes[scope]) {
    if (numbered) {
      const auto it = locals_.find({scope, name.substr(0, digits)});
      if (it != locals_.end() && number < it->second.variable->name_count) {
        return &it->second;
      }
    }
    const auto it = locals_.find({scope, name});
    if (it != locals_.end()) return &it->second;
  }
  return nullptr;
}

std::optional<size_t> Decoder::FindLabel(std::string_view name,
                                         int scope) const {
  for (; scope >= 0; scope = syntax_.parent_scopes[scope]) {
    const auto it = labels_.find({scope, name});
    if (it != labels_.end()) return it->second;
  }
  return std::nullopt;
}

uint32_t Decoder::FirstRegister(Local& local) {
  if (!local.first_register) {
    local.first_register = function_.register_count;
    function_.register_count += std::max(PieceCount(*local.variable), 1u);
  }
  return *local.first_register;
}

// Registers get their place on first use, since most declared ones have none.
std::optional<Operand> Decoder::FindRegister(std::string_view name) {
  Local* local = FindLocal(name);
  if (local == nullptr || local->variable->space != Space::kRegister) {
    return std::nullopt;
  }
  if (local->variable->name_count == 0) return Register(FirstRegister(*local));
  const auto [entry, is_new] = local->numbered.try_emplace(name);
  if (is_new) entry->second = Temporary();
  return entry->second;
}

const VariableSyntax* Decoder::FindVariable(std::string_view name) {
  if (const Local* local = FindLocal(name)) return local->variable;
  const Definition* definition = symbols_.Find(name);
  return definition != nullptr ? definition->variable : nullptr;
}

const Function* Decoder::FindFunction(std::string_view name) {
  const Definition* definition = symbols_.Find(name);
  if (definition == nullptr || definition->function == nullptr) return nullptr;
  function_.functions_used.push_back(definition->function);
  return definition->function;
}

bool Decoder::IsKernelParameter(const VariableSyntax& variable) const {
  return in_kernel() &&
         std::ranges::any_of(syntax_.parameters, [&](const auto& parameter) {
           return &parameter == &variable;
         });
}

// A parameter whose address is taken is copied to the stack on entry.
Operand Decoder::StackAddress(Local& local) {
  if (local.address) return *local.address;
  const VariableSyntax& variable = *local.variable;
  const uint64_t alignment = std::max(variable.alignment, kPieceSize);
  const uint64_t offset = AlignUp(function_.local_size, alignment);
  function_.local_size = offset + AlignUp(variable.size, kPieceSize);
  function_.local_alignment = std::max(function_.local_alignment, alignment);
  local.address = Temporary();
  prologue_.push_back({.handler = TakeStackAddress,
                       .operands = {*local.address},
                       .offset = offset});
  if (variable.space == Space::kParam) {
    for (uint32_t i = 0; i < PieceCount(variable); ++i) {
      prologue_.push_back(StoreToStack(*local.address, i * kPieceSize,
                                       Register(FirstRegister(local) + i)));
    }
  }
  return *local.address;
}

Operand Decoder::AddressOf(std::string_view name, uint64_t offset) {
  const VariableSyntax* variable = FindVariable(name);
  if (const auto placed = symbols_.addresses.find(variable);
      placed != symbols_.addresses.end()) {
    if (variable->space == Space::kShared) {
      function_.shared_used.push_back(variable);
    }
    return Constant(placed->second + offset);
  }
  if (Local* local = FindLocal(name)) {
    if (offset == 0) return StackAddress(*local);
    const Operand sum = Temporary();
    Emit(Elementwise([](uint64_t a, uint64_t b) { return a + b; }),
         {sum, StackAddress(*local), Constant(offset)});
    return sum;
  }
  if (const Function* function = FindFunction(name)) {
    return Constant(function->address + offset);
  }
  Reject(absl::StrCat(name, " is not defined"));
  return {};
}

Operand Decoder::Source(const OperandSyntax& operand, Type type) {
  if (operand.kind == OperandSyntax::kLiteral) {
    return Constant(operand.literal.As(type));
  }
  if (operand.kind != OperandSyntax::kName) {
    Reject();
    return {};
  }
  if (const std::optional<Operand> found = FindRegister(operand.name)) {
    if (operand.literal.bits != 0) Reject();
    if (!operand.negated) return *found;
    const Operand negation = Temporary();
    Emit(Elementwise([](bool a) { return !a; }), {negation, *found});
    return negation;
  }
  if (const int special = SpecialRegister(operand.name); special >= 0) {
    return {Operand::kSpecial, static_cast<uint32_t>(special)};
  }
  if (operand.name == "WARP_SZ") return Constant(kWarpSize);
  return AddressOf(operand.name, operand.literal.bits);
}

Operand Decoder::Destination(const OperandSyntax& operand) {
  if (operand.kind == OperandSyntax::kName) {
    if (operand.name == "_") return Temporary();
    if (const auto found = FindRegister(operand.name)) return *found;
  }
  Reject(absl::StrCat("'", operand.name, "' is not a register"));
  return {};
}

std::pair<Operand, std::optional<Operand>> Decoder::DestinationPair() {
  const OperandSyntax& operand = NextOperand();
  const Operand first = Destination(operand);
  if (operand.second_name.empty()) return {first, std::nullopt};
  return {first, Destination(OperandSyntax{.name = operand.second_name})};
}

std::vector<Operand> Decoder::Pieces(const OperandSyntax& operand) {
  if (operand.kind == OperandSyntax::kLiteral) return {Source(operand)};
  if (const auto found = FindRegister(operand.name)) return {*found};
  std::vector<Operand> pieces;
  Local* local = FindLocal(operand.name);
  if (local != nullptr && local->variable->space == Space::kParam &&
      !IsKernelParameter(*local->variable)) {
    for (uint32_t i = 0; i < PieceCount(*local->variable); ++i) {
      pieces.push_back(Register(FirstRegister(*local) + i));
    }
  }
  return pieces;
}

Instruction& Decoder::Emit(Handler handler,
                           std::initializer_list<Operand> operands, Flow flow) {
  Instruction& instruction = function_.code.emplace_back();
  instruction.handler = handler;
  instruction.flow = flow;
  instruction.modifiers = modifiers_;
  instruction.guard = guard_;
  instruction.guard_negated = guard_.bank == Operand::kRegister &&
                              statement_->guard && statement_->guard->negated;
  instruction.source = statement_;
  std::ranges::copy(operands, instruction.operands.begin());
  return instruction;
}

const BranchList* Decoder::FindBranchList(std::string_view name) const {
  const auto found =
      std::ranges::find(syntax_.branch_lists, name, &BranchList::name);
  return found == syntax_.branch_lists.end() ? nullptr : &*found;
}

void Decoder::EmitBranch(std::string_view label,
                         std::optional<Operand> predicate) {
  const std::optional<size_t> target = FindLabel(label, statement_->scope);
  if (!target) return Reject(absl::StrCat(label, " is not defined"));
  if (predicate && statement_->guard) return Reject("it may have no guard");
  Instruction& branch = Emit(nullptr, {}, Flow::kBranch);
  branch.target = *target;
  if (predicate) branch.guard = *predicate;
}

void Decoder::EmitCall(CallSite call, Operand address) {
  Emit(nullptr, {address}, Flow::kCall).target = function_.calls.size();
  function_.calls.push_back(std::move(call));
}

}  // namespace omprr::sim::ptx
