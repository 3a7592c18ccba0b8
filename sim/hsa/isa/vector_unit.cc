#include "sim/hsa/isa/vector_unit.h"

#include <emmintrin.h>

#include <algorithm>
#include <bit>
#include <cfenv>
#include <cmath>

#include "sim/hsa/isa/bits.h"
#include "sim/hsa/isa/vector_operation.h"
#include "sim/hsa/isa/wave.h"

namespace omprr::sim::hsa {
namespace {

using enum VectorOperation::Trait;
using Sources = std::array<Operand, 3>;

constexpr int kGroup = 4;  // Lanes in a host vector.

struct WideRow {
  Row low;
  Row high;
};

struct Result : WideRow {
  Row flags;
};

constexpr Row kLaneIds = [] {
  Row row = {};
  for (int lane = 0; lane < kLanes; ++lane) row[lane] = lane;
  return row;
}();

// Lanes above the last active one are never computed. That makes the serial
// parts of a kernel, which run in lane 0, cheap.
int LanesToCompute(uint64_t active) {
  return (std::bit_width(active) + kGroup - 1) / kGroup * kGroup;
}

__m128i& GroupAt(Row& row, int lane) {
  return *reinterpret_cast<__m128i*>(&row[lane]);
}

__m128i GroupAt(const Row& row, int lane) {
  return *reinterpret_cast<const __m128i*>(&row[lane]);
}

// All ones in each lane whose bit is set.
__m128i ExpandGroup(uint64_t mask, int lane) {
  const __m128i bits = _mm_set_epi32(8, 4, 2, 1);
  const __m128i group = _mm_set1_epi32(static_cast<int>(mask >> lane));
  return _mm_cmpeq_epi32(_mm_and_si128(group, bits), bits);
}

uint64_t CollectFlags(const Row& flags, int count) {
  uint64_t mask = 0;
  for (int lane = 0; lane < count; lane += kGroup) {
    const uint64_t group =
        _mm_movemask_ps(_mm_castsi128_ps(GroupAt(flags, lane)));
    mask |= group << lane;
  }
  return mask;
}

void Broadcast(uint32_t value, int count, Row& row) {
  const __m128i group = _mm_set1_epi32(static_cast<int>(value));
  for (int lane = 0; lane < count; lane += kGroup) GroupAt(row, lane) = group;
}

void WriteLanes(const Row& from, uint64_t active, Row& to) {
  if (active == kAllLanes) {
    to = from;
    return;
  }
  for (int lane = 0, count = LanesToCompute(active); lane < count;
       lane += kGroup) {
    const __m128i chosen = ExpandGroup(active, lane);
    GroupAt(to, lane) =
        _mm_or_si128(_mm_and_si128(chosen, GroupAt(from, lane)),
                     _mm_andnot_si128(chosen, GroupAt(to, lane)));
  }
}

void FlushSubnormals(Type type, int count, WideRow& rows) {
  const uint32_t exponent = type == Type::kHalf    ? 0x7c00
                            : type == Type::kFloat ? 0x7f800000
                                                   : 0x7ff00000;
  const uint32_t sign = type == Type::kHalf ? 0x8000 : 0x80000000;
  Row& top = type == Type::kDouble ? rows.high : rows.low;
  for (int lane = 0; lane < count; ++lane) {
    if ((top[lane] & exponent) != 0) continue;
    top[lane] &= sign;
    if (type == Type::kDouble) rows.low[lane] = 0;
  }
}

void ApplyModifiers(const Operand& operand, Type type, int count,
                    WideRow& rows) {
  if (const Field field = operand.field; !field.whole()) {
    for (int lane = 0; lane < count; ++lane) {
      const uint32_t part = (rows.low[lane] & field.mask()) >> field.shift;
      rows.low[lane] =
          operand.sign_extend ? SignExtend(part, field.bits) : part;
    }
  }
  if (operand.widen_half) {
    for (int lane = 0; lane < count; ++lane) {
      const Half half{static_cast<uint16_t>(rows.low[lane])};
      rows.low[lane] = std::bit_cast<uint32_t>(half.ToFloat());
    }
  }
  const uint32_t sign = IsNarrow(type) ? 0x8000 : 0x80000000;
  const uint32_t kept = operand.absolute ? ~sign : ~0u;
  const uint32_t flipped = operand.negate ? sign : 0;
  Row& top = IsWide(type) ? rows.high : rows.low;
  for (int lane = 0; lane < count; ++lane) {
    top[lane] = (top[lane] & kept) ^ flipped;
  }
}

// Gathers a source in `rows`, without its modifiers.
void Gather(const Wave& wave, const Operand& operand, Type type, int count,
            WideRow& rows) {
  if (operand.is_vector()) {
    rows.low = wave.vgprs[operand.index];
    if (IsWide(type)) rows.high = wave.vgprs[operand.index + 1];
    return;
  }
  const uint64_t value = wave.Uniform(operand);
  if (type == Type::kMask) {
    for (int lane = 0; lane < count; lane += kGroup) {
      GroupAt(rows.low, lane) = ExpandGroup(value, lane);
    }
    return;
  }
  Broadcast(static_cast<uint32_t>(value), count, rows.low);
  if (IsWide(type)) Broadcast(value >> 32, count, rows.high);
}

// Applies DPP to the first source. Returns the lanes that are still written.
uint64_t Permute(const LanePermutation& permutation, uint64_t exec,
                 WideRow& rows) {
  const WideRow original = rows;
  uint64_t written = exec & permutation.written_lanes;
  ForEachLane(exec, [&](int lane) {
    const int8_t source = permutation.source[lane];
    const bool exists =
        source != LanePermutation::kNoLane && (exec >> source & 1);
    rows.low[lane] = exists ? original.low[source] : 0;
    rows.high[lane] = exists ? original.high[source] : 0;
    if (!exists && !permutation.zero_if_missing)
      written &= ~(uint64_t{1} << lane);
  });
  return written;
}

void ScaleAndClamp(const Instruction& instruction, Mode mode, int count,
                   WideRow& rows) {
  const Type type = instruction.operation->result;
  // Hardware ignores the scale in the modes where it would not be IEEE's.
  const bool scales =
      mode.flushes_result(type) && !mode.handles_signalling_nans();
  const auto adjust = [&](double value) {
    if (scales) value *= instruction.output_scale;
    if (!instruction.clamp) return value;
    if (std::isnan(value)) return mode.clamps_nan_to_zero() ? 0 : value;
    return value <= 0 ? 0 : std::min(value, 1.0);
  };
  for (int lane = 0; lane < count; ++lane) {
    uint32_t& low = rows.low[lane];
    if (type == Type::kHalf) {
      low =
          Half::Round(adjust(Half{static_cast<uint16_t>(low)}.ToFloat())).bits;
    } else if (type == Type::kFloat) {
      low = std::bit_cast<uint32_t>(
          static_cast<float>(adjust(std::bit_cast<float>(low))));
    } else {
      const auto bits = std::bit_cast<uint64_t>(
          adjust(std::bit_cast<double>(low | uint64_t{rows.high[lane]} << 32)));
      low = static_cast<uint32_t>(bits);
      rows.high[lane] = bits >> 32;
    }
  }
}

// Returns the lanes to write.
uint64_t Compute(const Wave& wave, const Instruction& instruction,
                 const Sources& operands, uint64_t exec, Result& result) {
  const VectorOperation& operation = *instruction.operation;
  const int count = LanesToCompute(exec);
  const Mode mode = wave.mode;
  const bool special_mode = !mode.is_ieee_arithmetic();
  uint64_t written = exec;

  WideRow storage[4];
  SourceRows sources[4];
  const int listed = operation.source_count - operation.has_implicit_source();
  for (int i = 0; i < listed; ++i) {
    const Operand& operand = operands[i];
    const Type type = operation.sources[i];
    const bool permutes = i == 0 && instruction.permutes;
    const bool flushes = special_mode && IsFloat(type) &&
                         mode.flushes_inputs(type) &&
                         !operation.Has(kKeepsSubnormalInputs);
    if (operand.is_vector() && !operand.modified() && !permutes && !flushes) {
      const Row* rows = &wave.vgprs[operand.index];
      sources[i] = {rows->data(), IsWide(type) ? rows[1].data() : nullptr};
      continue;
    }
    Gather(wave, operand, type, count, storage[i]);
    if (permutes) written = Permute(instruction.permutation, exec, storage[i]);
    if (operand.modified()) ApplyModifiers(operand, type, count, storage[i]);
    if (flushes) FlushSubnormals(type, count, storage[i]);
    sources[i] = {storage[i].low.data(), storage[i].high.data()};
  }
  if (operation.Has(kReadsLaneId)) sources[listed].low = kLaneIds.data();
  if (operation.Has(kApproximate)) {
    Broadcast(static_cast<int>(wave.direction), count, storage[listed].low);
    sources[listed].low = storage[listed].low.data();
  }
  if (operation.Has(kReadsVcc)) {
    Gather(wave, Operand::Scalar(kVcc, 2), Type::kMask, count, storage[listed]);
    sources[listed].low = storage[listed].low.data();
  }

  const Type type = operation.result;
  const int rounding = special_mode && IsFloat(type) ? mode.rounding(type) : 0;
  constexpr int kHostRounding[] = {FE_TONEAREST, FE_UPWARD, FE_DOWNWARD,
                                   FE_TOWARDZERO};
  if (rounding != 0) std::fesetround(kHostRounding[rounding]);
  operation.loop(sources, count, result.low.data(), result.high.data(),
                 result.flags.data());
  if (rounding != 0) std::fesetround(FE_TONEAREST);

  if (instruction.clamp || instruction.output_scale != 1) {
    ScaleAndClamp(instruction, mode, count, result);
  }
  if (special_mode && IsFloat(type) && mode.flushes_result(type)) {
    FlushSubnormals(type, count, result);
  }
  return written;
}

// Moves a result into its part of the destination register.
void PlaceInField(const Instruction& instruction, const Row& old, int count,
                  Row& row) {
  const Field field = instruction.destination.field;
  for (int lane = 0; lane < count; ++lane) {
    if (instruction.rest == Instruction::Rest::kSignExtend) {
      row[lane] = SignExtend(row[lane], field.bits) << field.shift;
      continue;
    }
    row[lane] = row[lane] << field.shift & field.mask();
    if (instruction.rest == Instruction::Rest::kPreserve) {
      row[lane] |= old[lane] & ~field.mask();
    }
  }
}

void ExecuteUnindexed(Wave& wave, const Instruction& instruction) {
  const VectorOperation& operation = *instruction.operation;
  const uint64_t exec = wave.exec();
  const int count = LanesToCompute(exec);
  Result result;
  const uint64_t written =
      Compute(wave, instruction, instruction.sources, exec, result);

  if (operation.result != Type::kNone) {
    Row* rows = &wave.vgprs[instruction.destination.index];
    if (!instruction.destination.field.whole()) {
      PlaceInField(instruction, rows[0], count, result.low);
    }
    WriteLanes(result.low, written, rows[0]);
    if (IsWide(operation.result)) WriteLanes(result.high, written, rows[1]);
  }
  if (operation.sets_flags) {
    const uint64_t mask = CollectFlags(result.flags, count) & written;
    wave.SetPair(instruction.mask_destination.index, mask);
    if (operation.Has(kWritesExec)) wave.SetPair(kExec, mask);
  }
}

// After s_set_gpr_idx_on, M0 holds an offset and the operands it applies to.
[[gnu::noinline]] void ExecuteIndexed(Wave& wave, Instruction instruction) {
  const uint32_t m0 = wave.sgprs[kM0];
  for (int i = 0; i < 4; ++i) {
    Operand& operand = i < 3 ? instruction.sources[i] : instruction.destination;
    if (!operand.is_vector() || (m0 >> (12 + i) & 1) == 0) continue;
    operand.index += m0 & 0xff;
    if (operand.index + operand.count > kFirstAccumulator) {
      return wave.Fail({Fault::Kind::kIllegalInstruction, 0,
                        "the register index is out of range"});
    }
  }
  ExecuteUnindexed(wave, instruction);
}

}  // namespace

void ExecuteVector(Wave& wave, const Instruction& instruction) {
  if (wave.mode.indexes_registers()) return ExecuteIndexed(wave, instruction);
  ExecuteUnindexed(wave, instruction);
}

void ExecutePacked(Wave& wave, const Instruction& instruction) {
  const uint64_t exec = wave.exec();
  Result first;
  Result second;
  Compute(wave, instruction, instruction.sources, exec, first);
  Compute(wave, instruction, instruction.high_sources, exec, second);
  Row* rows = &wave.vgprs[instruction.destination.index];
  if (IsNarrow(instruction.operation->result)) {
    for (int lane = 0, count = LanesToCompute(exec); lane < count; ++lane) {
      first.low[lane] |= second.low[lane] << 16;
    }
  } else {
    WriteLanes(second.low, exec, rows[1]);
  }
  WriteLanes(first.low, exec, rows[0]);
}

}  // namespace omprr::sim::hsa
