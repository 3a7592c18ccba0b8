// Turns the modifiers of every vector encoding into operand fields.

#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "sim/hsa/isa/units.h"
#include "sim/hsa/isa/vector_operation.h"
#include "sim/hsa/isa/vector_unit.h"

namespace omprr::sim::hsa {
namespace {

using Kind = Operand::Kind;
using Rest = Instruction::Rest;
using enum VectorOperation::Trait;

// A modifier with a bit for each operand, such as op_sel:[0,1].
class OperandBits {
 public:
  OperandBits(Assembly& assembly, std::string_view name, bool fallback = false)
      : bits_(assembly.TakeList(name)), fallback_(fallback) {}

  bool operator[](size_t index) const {
    return index < bits_.size() ? bits_[index] != 0 : fallback_;
  }

 private:
  std::vector<int> bits_;
  bool fallback_;
};

// How many sources the assembly lists.
int ListedSources(const VectorOperation& operation) {
  return operation.source_count - operation.Has(kAccumulates) -
         operation.has_implicit_source();
}

// SDWA's BYTE_n, WORD_n and DWORD.
Field TakeField(Assembly& assembly, std::string_view name, Field fallback) {
  std::optional<std::string_view> text = assembly.TakeText(name);
  if (!text) return fallback;
  if (*text == "DWORD") return {};
  const uint8_t bits = absl::ConsumePrefix(&*text, "BYTE_") ? 8 : 16;
  absl::ConsumePrefix(&*text, "WORD_");
  return {static_cast<uint8_t>(bits * assembly.Number(*text)), bits};
}

void DecodeSubwords(Assembly& assembly, Instruction& instruction) {
  const VectorOperation& operation = *instruction.operation;
  Operand& destination = instruction.destination;
  const int listed = ListedSources(operation);
  const OperandBits high(assembly, "op_sel");
  for (int i = 0; i < listed; ++i) {
    instruction.sources[i].field =
        TakeField(assembly, absl::StrCat("src", i, "_sel"),
                  high[i] ? kHighHalf : Field());
  }
  if (operation.Has(kKeepsOtherHalf)) {
    destination.field = high[listed] ? kHighHalf : kLowHalf;
    instruction.rest = Rest::kPreserve;
  } else if (high[listed]) {
    assembly.Reject("op_sel on its destination");
  }
  destination.field = TakeField(assembly, "dst_sel", destination.field);
  if (const auto rest = assembly.TakeText("dst_unused")) {
    instruction.rest = *rest == "UNUSED_PRESERVE" ? Rest::kPreserve
                       : *rest == "UNUSED_SEXT"   ? Rest::kSignExtend
                                                  : Rest::kZero;
  }
}

// One element of a packed source: half a register, or one register of a pair.
Operand Element(Operand operand, Type type, bool high, bool negate) {
  operand.negate = negate;
  if (IsNarrow(type)) {
    operand.field = high ? kHighHalf : kLowHalf;
  } else if (operand.kind == Kind::kConstant) {
    if (high) operand.constant >>= 32;
  } else {
    operand.index += high;
    operand.count = 1;
  }
  return operand;
}

void DecodePacked(Assembly& assembly, Instruction& instruction) {
  const VectorOperation& operation = *instruction.operation;
  const OperandBits low_select(assembly, "op_sel");
  const OperandBits high_select(assembly, "op_sel_hi", true);
  const OperandBits low_negate(assembly, "neg_lo");
  const OperandBits high_negate(assembly, "neg_hi");
  instruction.execute = ExecutePacked;
  if (assembly.mnemonic() == "v_pk_mov_b32") {
    // Each element has a source of its own.
    Operand& first = instruction.sources[0];
    instruction.high_sources[0] =
        Element(assembly.TakeOperand(), Type::kInt32, low_select[1], false);
    first = Element(first, Type::kInt32, low_select[0], false);
    return;
  }
  for (int i = 0; i < operation.source_count; ++i) {
    const Operand whole = instruction.sources[i];
    const Type type = operation.sources[i];
    instruction.sources[i] = Element(whole, type, low_select[i], low_negate[i]);
    instruction.high_sources[i] =
        Element(whole, type, high_select[i], high_negate[i]);
  }
}

// Each source of v_fma_mix is a float or either half of a register.
void DecodeMixedSources(Assembly& assembly, Instruction& instruction) {
  const OperandBits high(assembly, "op_sel");
  const OperandBits is_half(assembly, "op_sel_hi");
  for (int i = 0; i < 3; ++i) {
    Operand& source = instruction.sources[i];
    source = assembly.TakeOperand(is_half[i] ? Type::kHalf : Type::kFloat);
    source.widen_half = is_half[i];
    if (is_half[i]) source.field = high[i] ? kHighHalf : kLowHalf;
  }
  if (instruction.operation->Has(kKeepsOtherHalf)) {
    instruction.destination.field =
        assembly.mnemonic() == "v_fma_mixhi_f16" ? kHighHalf : kLowHalf;
    instruction.rest = Rest::kPreserve;
  }
}

void DecodeSources(Assembly& assembly, Instruction& instruction) {
  const VectorOperation& operation = *instruction.operation;
  // Constants in the two packed sources of a dot product are halves.
  const bool dots_halves = assembly.mnemonic().starts_with("v_dot2") &&
                           operation.result == Type::kFloat;
  const int listed = ListedSources(operation);
  for (int i = 0; i < listed; ++i) {
    instruction.sources[i] = assembly.TakeOperand(
        dots_halves && i < 2 ? Type::kHalf : operation.sources[i]);
  }
  if (operation.Has(kAccumulates)) {
    instruction.sources[listed] = instruction.destination;
  }
}

}  // namespace

bool DecodeVectorArithmetic(Assembly& assembly, Instruction& instruction) {
  const VectorTable& table = VectorTable::Get();
  std::string_view stem = assembly.mnemonic();
  const bool packed = absl::ConsumePrefix(&stem, "v_pk_");
  const std::string name = absl::StrCat(packed ? "v_" : "", stem);
  const VectorTable::Entry* entry = table.Find(name);
  if (entry == nullptr) return false;
  if (entry->second.Has(kApproximate)) {
    instruction.approximate_name = entry->first.c_str();
  }

  if (assembly.TakeFlag("clamp")) {
    if (IsFloat(entry->second.result)) {
      instruction.clamp = true;
    } else if (const VectorTable::Entry* saturating =
                   table.Find(absl::StrCat(name, VectorTable::kSaturating))) {
      entry = saturating;
    } else {
      assembly.Reject("clamp");
    }
  }
  const VectorOperation& operation = entry->second;
  instruction.operation = &operation;
  instruction.execute = ExecuteVector;
  if (IsFloat(operation.result)) {
    instruction.output_scale =
        static_cast<float>(assembly.TakeNumber("mul").value_or(1)) /
        static_cast<float>(assembly.TakeNumber("div").value_or(1));
  }

  if (operation.result != Type::kNone) {
    instruction.destination = assembly.TakeRegister(Kind::kVector);
  }
  if (operation.sets_flags) {
    instruction.mask_destination = assembly.TakeRegister(Kind::kScalar);
  }
  if (name.starts_with("v_fma_mix")) {
    DecodeMixedSources(assembly, instruction);
    return true;
  }
  DecodeSources(assembly, instruction);
  if (packed) {
    DecodePacked(assembly, instruction);
  } else if (!name.starts_with("v_dot")) {
    DecodeSubwords(assembly, instruction);
  }
  if (!packed) DecodeLanePermutation(assembly, instruction);
  return true;
}

}  // namespace omprr::sim::hsa
