// Branches, calls, barriers, traps, clocks and the MODE register.

#include <algorithm>
#include <string_view>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "sim/hsa/isa/bits.h"
#include "sim/hsa/isa/units.h"
#include "sim/hsa/isa/watch.h"
#include "sim/hsa/isa/wave.h"

namespace omprr::sim::hsa {
namespace {

using Kind = Operand::Kind;

// Memory is sequentially consistent here and results are never late, so waits,
// cache controls and hints have nothing to do.
constexpr std::string_view kNoOperations[] = {
    "s_nop",           "s_waitcnt",      "s_setprio",      "s_wakeup",
    "s_icache_inv",    "s_dcache_inv",   "s_dcache_wb",    "s_dcache_inv_vol",
    "s_dcache_wb_vol", "s_incperflevel", "s_decperflevel", "v_nop",
    "ds_nop",
};

// Only the checker cares about these, which are what a fence compiles to.
constexpr std::string_view kFences[] = {"buffer_wbl2", "buffer_invl2",
                                        "buffer_inv", "buffer_wbinvl1",
                                        "buffer_wbinvl1_vol"};

void Branch(Wave& wave, const Instruction& instruction, bool taken) {
  if (taken) wave.pc += 4 * SignExtend(instruction.sources[0].constant, 16);
}

void Trap(Wave& wave, const Instruction& instruction) {
  // With no debugger attached, the trap handler returns from a debug trap.
  constexpr uint64_t kDebugTrap = 3;
  if (instruction.sources[0].constant == kDebugTrap) return;
  wave.Fail({Fault::Kind::kTrap, 0, "the kernel trapped"});
}

void ReadClock(Wave& wave, const Instruction& instruction) {
  wave.SetPair(instruction.destination.index, *wave.clock);
}

void SetIndex(Wave& wave, uint32_t index) {
  wave.sgprs[kM0] = (wave.sgprs[kM0] & ~0xffu) | (index & 0xff);
}

void SetIndexedOperands(Wave& wave, uint32_t operands) {
  wave.sgprs[kM0] = (wave.sgprs[kM0] & ~0xf000u) | operands << 12;
}

// s_movrels adds M0 to the source's number, s_movreld to the destination's.
template <bool kIndexesSource>
void MoveRelative(Wave& wave, const Instruction& instruction) {
  Operand from = instruction.sources[0];
  Operand to = instruction.destination;
  Operand& indexed = kIndexesSource ? from : to;
  if (uint64_t{wave.sgprs[kM0]} + indexed.index + to.count > kFlatScratch) {
    return wave.Fail({Fault::Kind::kIllegalInstruction, 0,
                      "the register index is out of range"});
  }
  indexed.index += wave.sgprs[kM0];
  const uint64_t value = wave.Uniform(from);
  if (to.count == 2) return wave.SetPair(to.index, value);
  wave.sgprs[to.index] = value;
}

struct Operation {
  std::string_view name;
  // A letter for each operand: Destination, Source, Mode field, Index mode.
  std::string_view operands;
  Instruction::Handler execute;
};

using I = const Instruction&;

void WriteMode(Wave& wave, I instruction) {
  const Field field = instruction.sources[0].field;
  const uint32_t value = wave.Uniform(instruction.sources[1]) << field.shift;
  wave.mode.bits = (wave.mode.bits & ~field.mask()) | (value & field.mask());
}

constexpr Operation kOperations[] = {
    {"s_endpgm", "", [](Wave& w, I) { w.state = Wave::State::kEnded; }},
    {"s_barrier", "", [](Wave& w, I) { w.state = Wave::State::kAtBarrier; }},
    {"s_sleep", "S", [](Wave& w, I) { w.state = Wave::State::kSleeping; }},
    {"s_trap", "S", Trap},
    {"s_branch", "S", [](Wave& w, I i) { Branch(w, i, true); }},
    {"s_cbranch_scc0", "S", [](Wave& w, I i) { Branch(w, i, !w.scc); }},
    {"s_cbranch_scc1", "S", [](Wave& w, I i) { Branch(w, i, w.scc); }},
    {"s_cbranch_vccz", "S",
     [](Wave& w, I i) { Branch(w, i, w.Pair(kVcc) == 0); }},
    {"s_cbranch_vccnz", "S",
     [](Wave& w, I i) { Branch(w, i, w.Pair(kVcc) != 0); }},
    {"s_cbranch_execz", "S", [](Wave& w, I i) { Branch(w, i, w.exec() == 0); }},
    {"s_cbranch_execnz", "S",
     [](Wave& w, I i) { Branch(w, i, w.exec() != 0); }},
    {"s_getpc_b64", "D",
     [](Wave& w, I i) { w.SetPair(i.destination.index, w.pc); }},
    {"s_setpc_b64", "S", [](Wave& w, I i) { w.pc = w.Uniform(i.sources[0]); }},
    {"s_swappc_b64", "DS",
     [](Wave& w, I i) {
       const uint64_t target = w.Uniform(i.sources[0]);
       w.SetPair(i.destination.index, w.pc);
       w.pc = target;
     }},
    {"s_call_b64", "DS",
     [](Wave& w, I i) {
       w.SetPair(i.destination.index, w.pc);
       Branch(w, i, true);
     }},
    {"s_memtime", "D", ReadClock},
    {"s_memrealtime", "D", ReadClock},
    {"s_getreg_b32", "DM",
     [](Wave& w, I i) {
       const Field field = i.sources[0].field;
       w.sgprs[i.destination.index] =
           (w.mode.bits & field.mask()) >> field.shift;
     }},
    {"s_setreg_b32", "MS", WriteMode},
    {"s_setreg_imm32_b32", "MS", WriteMode},
    {"s_set_gpr_idx_on", "SI",
     [](Wave& w, I i) {
       w.mode.bits |= Mode::kIndexingBit;
       SetIndex(w, w.Uniform(i.sources[0]));
       SetIndexedOperands(w, i.sources[1].constant);
     }},
    {"s_set_gpr_idx_off", "",
     [](Wave& w, I) { w.mode.bits &= ~Mode::kIndexingBit; }},
    {"s_set_gpr_idx_idx", "S",
     [](Wave& w, I i) { SetIndex(w, w.Uniform(i.sources[0])); }},
    {"s_set_gpr_idx_mode", "I",
     [](Wave& w, I i) { SetIndexedOperands(w, i.sources[0].constant); }},
    {"s_movrels_b32", "DS", MoveRelative<true>},
    {"s_movrels_b64", "DS", MoveRelative<true>},
    {"s_movreld_b32", "DS", MoveRelative<false>},
    {"s_movreld_b64", "DS", MoveRelative<false>},
};

// "hwreg(HW_REG_MODE)" or "hwreg(HW_REG_MODE, OFFSET, BITS)".
Operand TakeModeField(Assembly& assembly) {
  const std::string_view text = assembly.TakeOperandText();
  const std::vector<std::string_view> parts =
      absl::StrSplit(text, absl::ByAnyChar("(), "), absl::SkipEmpty());
  Operand operand;
  if (parts.size() < 2 || parts[1] != "HW_REG_MODE") {
    assembly.Reject(text);
  } else if (parts.size() == 4) {
    operand.field.shift = assembly.Number(parts[2]);
    operand.field.bits = assembly.Number(parts[3]);
  }
  return operand;
}

// "gpr_idx(SRC0,DST)".
Operand TakeIndexMode(Assembly& assembly) {
  constexpr std::string_view kNames[] = {"SRC0", "SRC1", "SRC2", "DST"};
  const std::string_view text = assembly.TakeOperandText();
  if (!text.starts_with("gpr_idx(")) assembly.Reject(text);
  Operand operand;
  for (int bit = 0; bit < 4; ++bit) {
    if (text.find(kNames[bit]) != text.npos) operand.constant |= 1 << bit;
  }
  return operand;
}

}  // namespace

bool DecodeControl(Assembly& assembly, Instruction& instruction) {
  if (std::ranges::count(kNoOperations, assembly.mnemonic()) > 0) {
    assembly.IgnoreRest();
    instruction.execute = [](Wave&, I) {};
    return true;
  }
  if (std::ranges::count(kFences, assembly.mnemonic()) > 0) {
    assembly.IgnoreRest();
    instruction.execute = [](Wave& wave, I) {
      if (wave.watch != nullptr) wave.watch->Fence(wave);
    };
    return true;
  }
  const Operation* operation =
      std::ranges::find(kOperations, assembly.mnemonic(), &Operation::name);
  if (operation == std::end(kOperations)) return false;

  instruction.execute = operation->execute;
  const Type type =
      operation->name.ends_with("64") ? Type::kInt64 : Type::kInt32;
  auto source = instruction.sources.begin();
  for (const char letter : operation->operands) {
    if (letter == 'D') {
      instruction.destination = assembly.TakeRegister(Kind::kScalar);
    } else {
      *source++ = letter == 'M'   ? TakeModeField(assembly)
                  : letter == 'I' ? TakeIndexMode(assembly)
                                  : assembly.TakeOperand(type);
    }
  }
  return true;
}

}  // namespace omprr::sim::hsa
