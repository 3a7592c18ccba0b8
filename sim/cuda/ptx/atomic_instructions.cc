#include <cstring>

#include "sim/cuda/ptx/elementwise.h"
#include "sim/cuda/ptx/floats.h"
#include "sim/cuda/ptx/instructions.h"

namespace omprr::sim::ptx {
namespace {

enum Operation : uint8_t {
  kAdd,
  kMin,
  kMax,
  kAnd,
  kOr,
  kXor,
  kInc,
  kDec,
  kExch,
  kCas
};

uint64_t AddFloats(Type type, bool in_global_memory, uint64_t a, uint64_t b) {
  if (type == kF64) {
    const auto x = FromBits<double>(a);
    const auto y = FromBits<double>(b);
    if (!in_global_memory) return ToBits(WithNanOf(x + y, x, y));
    // That adder leaves even a signalling NaN as it is.
    return std::isnan(y) ? b : std::isnan(x) ? a : ToBits(x + y);
  }
  if (type == kF32) {
    // Only the adder in front of global memory flushes subnormals.
    const ieee::Mode mode{.flush_inputs = in_global_memory,
                          .flush_result = in_global_memory};
    return ToBits(
        Canonical(ieee::Add(FromBits<float>(a), FromBits<float>(b), mode)));
  }
  uint64_t sum = 0;
  for (int shift = 0; shift < type.bits; shift += 16) {
    const double exact =
        ReadFloat(a >> shift, type, false) + ReadFloat(b >> shift, type, false);
    sum |= uint64_t{WriteHalf(exact, {.type = type})} << shift;
  }
  return sum;
}

// The operands are already extended to 64 bits.
uint64_t Combine(uint8_t operation, Type type, uint64_t old, uint64_t b,
                 uint64_t c) {
  const bool old_is_less =
      type.is_signed() ? static_cast<int64_t>(old) < static_cast<int64_t>(b)
                       : old < b;
  switch (operation) {
    case kAdd:
      return old + b;
    case kMin:
      return old_is_less ? old : b;
    case kMax:
      return old_is_less ? b : old;
    case kAnd:
      return old & b;
    case kOr:
      return old | b;
    case kXor:
      return old ^ b;
    case kInc:
      return old >= b ? 0 : old + 1;
    case kDec:
      return old == 0 || old > b ? b : old - 1;
    case kExch:
      return b;
    default:
      return old == b ? c : old;
  }
}

// Lanes take their turns in ascending order.
bool Atomic(Warp& warp, const Instruction& instruction, Mask lanes) {
  const auto& operands = instruction.operands;
  const Modifiers& modifiers = instruction.modifiers;
  const Type type = modifiers.type;
  bool changed = false;
  Lanes addresses;
  const Mask all = lanes;
  for (; lanes != 0; lanes &= lanes - 1) {
    const int lane = std::countr_zero(lanes);
    const uint64_t address = addresses[lane] =
        warp[operands[1]][lane] + instruction.offset;
    if (address - kLocalWindow < kWindowSize) {
      return warp.Fail(lanes, absl::OutOfRangeError(
                                  "atomics cannot operate on local memory"));
    }
    std::byte* bytes = warp.Resolve(lane, address, type.bytes(), Access::kWrite,
                                    modifiers.space);
    if (bytes == nullptr) break;
    uint64_t old = 0;
    std::memcpy(&old, bytes, type.bytes());
    old = Extend(old, type);
    const uint64_t b = Extend(warp[operands[2]][lane], type);
    const uint64_t updated =
        type.is_float()
            ? AddFloats(type, address < kSharedWindow, old, b)
            : Combine(modifiers.variant, type, old, b, warp[operands[3]][lane]);
    std::memcpy(bytes, &updated, type.bytes());
    warp[operands[0]][lane] = old;
    changed |= Extend(updated, type) != old;
  }
  if (warp.checker() != nullptr) {
    warp.Observe({.instruction = &instruction,
                  .kind = checks::Access::Kind::kAtomicWrite,
                  .is_update = true,
                  .compares_first = modifiers.variant == kCas,
                  .size = static_cast<uint32_t>(type.bytes()),
                  .lanes = all,
                  .addresses = addresses.data()},
                 /*faulting=*/lanes);
  }
  warp.NotePoll(/*idle=*/!changed);
  return lanes == 0;
}

// The lanes that take part all get the same result.
bool ReduceAcrossWarp(Warp& warp, const Instruction& instruction, Mask lanes) {
  const Type type = instruction.modifiers.type;
  ForEachLane(lanes, [&](int lane) {
    const Mask others = warp[instruction.operands[2]][lane] &
                        warp.sharing_lanes() & ~(Mask{1} << lane);
    uint64_t total = Extend(warp.shared_values()[lane], type);
    ForEachLane(others, [&](int other) {
      total = Combine(instruction.modifiers.variant, type, total,
                      Extend(warp.shared_values()[other], type), 0);
    });
    warp[instruction.operands[0]][lane] = total;
  });
  return true;
}

}  // namespace

void DecodeAtomic(Decoder& d) {
  if (d.name() != "atom" && d.name() != "red" && d.name() != "redux") return;
  const int operation = d.TakeOneOf(
      {"add", "min", "max", "and", "or", "xor", "inc", "dec", "exch", "cas"});
  if (operation < 0 || (d.type().is_float() && operation != kAdd)) {
    return d.Reject();
  }
  d.modifiers().variant = operation;
  if (d.name() == "redux") {
    d.Take("sync");
    d.Emit(ReduceAcrossWarp, {d.Destination(), d.Source(), d.Source()},
           Flow::kWarpSync);
    return;
  }
  d.TakeSpace();
  TakeOrdering(d);
  d.Take("noftz");
  const Operand old = d.name() == "atom" ? d.Destination() : d.Temporary();
  const Address address = DecodeAddress(d);
  d.Emit(Atomic,
         {old, address.base, d.Source(d.type()),
          operation == kCas ? d.Source() : Operand{}},
         Flow::kPoll)
      .offset = address.offset;
}

}  // namespace omprr::sim::ptx
