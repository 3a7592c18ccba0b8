// Decodes the scalar, flat, global, scratch, buffer and LDS memory
// instructions.

#include <optional>
#include <string_view>
#include <utility>

#include "absl/strings/strip.h"
#include "sim/hsa/isa/atomics.h"
#include "sim/hsa/isa/memory_unit.h"
#include "sim/hsa/isa/units.h"

namespace omprr::sim::hsa {
namespace {

using Kind = Operand::Kind;

struct Width {
  std::string_view name;
  uint8_t bytes;
  bool sign_extend = false;
};

constexpr Width kWidths[] = {
    {"byte", 1},     {"ubyte", 1},        {"sbyte", 1, true}, {"short", 2},
    {"ushort", 2},   {"sshort", 2, true}, {"dword", 4},       {"dwordx2", 8},
    {"dwordx3", 12}, {"dwordx4", 16},     {"b8", 1},          {"u8", 1},
    {"i8", 1, true}, {"b16", 2},          {"u16", 2},         {"i16", 2, true},
    {"b32", 4},      {"b64", 8},          {"b96", 12},        {"b128", 16},
};

std::optional<Transfer> FindTransfer(std::string_view name) {
  Field field;
  if (absl::ConsumeSuffix(&name, "_d16_hi")) field = kHighHalf;
  if (absl::ConsumeSuffix(&name, "_d16")) field = kLowHalf;
  for (const Width& width : kWidths) {
    if (width.name == name)
      return Transfer{width.bytes, width.sign_extend, field};
  }
  return std::nullopt;
}

// There are no caches, but an atomic access shows by going around them.
struct CachePolicy {
  bool is_coherent;
  // Of a read-modify-write.
  bool returns_old_value;
};

// gfx90a has glc for both. gfx942 gives a scope in sc0 and sc1.
CachePolicy TakeCachePolicy(Assembly& assembly) {
  for (const char* hint : {"slc", "scc", "nt"}) assembly.TakeFlag(hint);
  const bool glc = assembly.TakeFlag("glc");
  const bool sc0 = assembly.TakeFlag("sc0");
  const bool sc1 = assembly.TakeFlag("sc1");
  return {glc || sc0 || sc1, glc || sc0};
}

// A compare-and-swap has both its operands in one run of registers.
void SetAtomicData(Operand data, Instruction& instruction) {
  data.count = instruction.transfer.bytes / 4;
  instruction.sources[0] = data;
  data.index += data.count;
  if (data.index < kVectorRegisters) instruction.sources[1] = data;
}

void DecodeScalarLoad(Assembly& assembly, Instruction& instruction) {
  instruction.execute = ExecuteScalarLoad;
  instruction.destination = assembly.TakeRegister(Kind::kScalar);
  instruction.base = assembly.TakeRegister(Kind::kScalar);
  instruction.scalar_offset = assembly.TakeOperand();
  instruction.offsets[0] = assembly.TakeNumber("offset").value_or(0);
  TakeCachePolicy(assembly);
}

bool DecodeVectorMemory(Addressing addressing, std::string_view name,
                        Assembly& assembly, Instruction& instruction) {
  MemoryAction action = MemoryAction::kAtomic;
  std::optional<Transfer> transfer;
  if (absl::ConsumePrefix(&name, "atomic_")) {
    transfer = FindMemoryAtomic(name);
  } else if (absl::ConsumePrefix(&name, "load_")) {
    action = MemoryAction::kLoad;
    transfer = FindTransfer(name);
  } else if (absl::ConsumePrefix(&name, "store_")) {
    action = MemoryAction::kStore;
    transfer = FindTransfer(name);
  }
  if (!transfer) return false;
  instruction.transfer = *transfer;
  instruction.execute = MemoryHandler(addressing, action);
  instruction.offsets[0] = assembly.TakeNumber("offset").value_or(0);
  const CachePolicy policy = TakeCachePolicy(assembly);
  instruction.bypasses_cache = policy.is_coherent;
  const bool returns =
      action == MemoryAction::kLoad ||
      (action == MemoryAction::kAtomic && policy.returns_old_value);

  Operand data;
  if (addressing == Addressing::kBuffer) {
    data = assembly.TakeRegister(Kind::kVector);
    if (returns) instruction.destination = data;
    instruction.address = assembly.TakeOperand();
    instruction.base = assembly.TakeRegister(Kind::kScalar);
    instruction.scalar_offset = assembly.TakeOperand();
    instruction.indexed = assembly.TakeFlag("idxen");
    assembly.TakeFlag("offen");  // The address's width says as much.
  } else {
    if (returns) instruction.destination = assembly.TakeRegister(Kind::kVector);
    instruction.address = assembly.TakeOperand();
    if (action != MemoryAction::kLoad)
      data = assembly.TakeRegister(Kind::kVector);
    if (addressing != Addressing::kFlat)
      instruction.base = assembly.TakeOperand();
  }
  instruction.sources[0] = data;
  if (name.starts_with("cmpswap")) SetAtomicData(data, instruction);
  return true;
}

// `name` is OPERATION[_rtn]_TYPE.
bool DecodeLds(std::string_view name, Assembly& assembly,
               Instruction& instruction) {
  std::string_view operation = name.substr(0, name.find('_'));
  std::string_view type =
      name.substr(std::min(operation.size() + 1, name.size()));
  const bool returns =
      absl::ConsumePrefix(&type, "rtn_") || operation.starts_with("read");
  const int element_stride = absl::ConsumeSuffix(&operation, "st64") ? 64 : 1;

  constexpr std::pair<std::string_view, MemoryAction> kMoves[] = {
      {"read", MemoryAction::kLoad},
      {"write", MemoryAction::kStore},
      {"read2", MemoryAction::kLoadTwo},
      {"write2", MemoryAction::kStoreTwo}};
  MemoryAction action = MemoryAction::kAtomic;
  for (const auto& [move_name, move] : kMoves) {
    if (operation == move_name) action = move;
  }
  const std::optional<Transfer> transfer = action == MemoryAction::kAtomic
                                               ? FindLdsAtomic(operation, type)
                                               : FindTransfer(type);
  if (!transfer) return false;
  instruction.transfer = *transfer;
  instruction.execute = MemoryHandler(Addressing::kLds, action);

  if (returns) instruction.destination = assembly.TakeRegister(Kind::kVector);
  instruction.address = assembly.TakeRegister(Kind::kVector);
  for (int i = 0; i < 2 && assembly.operands_left() > 0; ++i) {
    instruction.sources[i] = assembly.TakeRegister(Kind::kVector);
  }
  if (action >= MemoryAction::kLoadTwo) {
    const int unit = element_stride * transfer->bytes;
    instruction.offsets[0] = unit * assembly.TakeNumber("offset0").value_or(0);
    instruction.offsets[1] = unit * assembly.TakeNumber("offset1").value_or(0);
  } else {
    instruction.offsets[0] = assembly.TakeNumber("offset").value_or(0);
  }
  return true;
}

}  // namespace

bool DecodeMemory(Assembly& assembly, Instruction& instruction) {
  std::string_view name = assembly.mnemonic();
  if (name.starts_with("s_load_dword")) {
    DecodeScalarLoad(assembly, instruction);
    return true;
  }
  if (absl::ConsumePrefix(&name, "ds_")) {
    return DecodeLds(name, assembly, instruction);
  }
  constexpr std::pair<std::string_view, Addressing> kFamilies[] = {
      {"flat_", Addressing::kFlat},
      {"global_", Addressing::kGlobal},
      {"scratch_", Addressing::kScratch},
      {"buffer_", Addressing::kBuffer}};
  for (const auto& [prefix, addressing] : kFamilies) {
    if (absl::ConsumePrefix(&name, prefix)) {
      return DecodeVectorMemory(addressing, name, assembly, instruction);
    }
  }
  return false;
}

}  // namespace omprr::sim::hsa
