#include <algorithm>
#include <functional>
#include <type_traits>

#include "sim/cuda/ptx/elementwise.h"
#include "sim/cuda/ptx/instructions.h"

// The low bits of a sum, product or bitwise result depend only on the low bits
// of the operands, so one 64-bit handler serves every width of those.
namespace omprr::sim::ptx {
namespace {

using M = Modifiers;
using U32 = uint32_t;
using U64 = uint64_t;

template <typename T>
constexpr int kBitsIn = 8 * sizeof(T);

// The full product, whose signedness is that of T.
template <typename T>
auto WideProduct(T a, T b) {
  if constexpr (sizeof(T) < 8) {
    return std::conditional_t<std::is_signed_v<T>, int64_t, U64>{a} * b;
  } else {
    return std::conditional_t<std::is_signed_v<T>, __int128, __uint128_t>{a} *
           b;
  }
}

template <typename T>
U64 HighProduct(T a, T b) {
  return WideProduct(a, b) >> kBitsIn<T>;
}

int32_t Saturate32(int64_t x) {
  return std::clamp<int64_t>(x, INT32_MIN, INT32_MAX);
}

U64 LowBits(U32 count) { return count >= 64 ? ~U64{0} : (U64{1} << count) - 1; }

// Extended precision.

enum CarryFlags : uint8_t { kSubtracts = 1, kReadsCarry = 2, kWritesCarry = 4 };

// A card subtracts by adding the complement, so the flag that a subtraction
// leaves means "no borrow". That shows when additions and subtractions mix.
bool AddWithCarry(Warp& warp, const Instruction& instruction, Mask lanes) {
  const auto& operands = instruction.operands;
  const uint8_t flags = instruction.modifiers.variant;
  const Type width{Type::kBits, instruction.modifiers.type.bits};
  Lanes& carry = warp[operands[3]];
  ForEachLane(lanes, [&](int lane) {
    const __uint128_t a = Extend(warp[operands[1]][lane], width);
    const U64 b = warp[operands[2]][lane];
    const bool subtracts = (flags & kSubtracts) != 0;
    const bool carry_in =
        (flags & kReadsCarry) != 0 ? (carry[lane] & 1) != 0 : subtracts;
    const __uint128_t result = a + Extend(subtracts ? ~b : b, width) + carry_in;
    warp[operands[0]][lane] = result;
    if ((flags & kWritesCarry) != 0) carry[lane] = result >> width.bits;
  });
  return true;
}

Handler ChooseProduct(Decoder& d) {
  Handler handler = nullptr;
  const int part = d.TakeOneOf({"lo", "hi", "wide"});
  if (part == 0) return Elementwise([](U64 a, U64 b) { return a * b; });
  WithIntegerType(d.type(), [&]<typename T>(T) {
    if (part == 1) {
      handler = Elementwise([](T a, T b) { return HighProduct(a, b); });
    } else if (part == 2 && sizeof(T) < 8) {
      handler = Elementwise([](T a, T b) -> U64 { return WideProduct(a, b); });
    }
  });
  return handler;
}

Handler ChooseProduct24(Decoder& d) {
  const int part = d.TakeOneOf({"lo", "hi"});
  if (part < 0) return nullptr;
  d.modifiers().variant = part * 16;
  return Elementwise([](const M& m, U64 a, U64 b) {
    const Type operand{m.type.kind, 24};
    return Extend(a, operand) * Extend(b, operand) >> m.variant;
  });
}

// add, sub, mul and mad, with their 24-bit and carrying forms.
void DecodeSumOrProduct(Decoder& d, bool multiplies, bool adds) {
  const std::string_view name = d.name();
  const Operand result = d.Destination();
  Operand a = d.Source();
  Operand b = d.Source();
  if (multiplies) {
    const Handler multiply =
        name.ends_with("24") ? ChooseProduct24(d) : ChooseProduct(d);
    if (multiply == nullptr) return d.Reject();
    const Operand product = adds ? d.Temporary() : result;
    d.Emit(multiply, {product, a, b});
    if (!adds) return;
    a = product;
    b = d.Source();
  }

  const uint8_t flags = (name.starts_with("sub") ? kSubtracts : 0) |
                        (name.ends_with('c') ? kReadsCarry : 0) |
                        (d.Take("cc") ? kWritesCarry : 0);
  d.modifiers().variant = flags;
  if (flags > kSubtracts) {
    d.Emit(AddWithCarry, {result, a, b, d.CarryFlag()});
  } else if (d.Take("sat")) {
    d.Emit(Elementwise([](const M& m, int32_t x, int32_t y) {
             return Saturate32(m.variant == kSubtracts ? int64_t{x} - y
                                                       : int64_t{x} + y);
           }),
           {result, a, b});
  } else if (flags == kSubtracts) {
    d.Emit(Elementwise([](U64 x, U64 y) { return x - y; }), {result, a, b});
  } else {
    d.Emit(Elementwise([](U64 x, U64 y) { return x + y; }), {result, a, b});
  }
}

// PTX leaves division by zero to the machine, which does not trap.
template <typename T>
void DecodeTyped(Decoder& d) {
  const std::string_view name = d.name();
  if (name == "div") {
    Map(d, [](T a, T b) -> T {
      if (b == 0) return -1;
      return std::is_signed_v<T> && b == T(-1) ? T(-ToBits(a)) : a / b;
    });
  } else if (name == "rem") {
    Map(d, [](T a, T b) -> T {
      if (b == 0) return -1;
      return std::is_signed_v<T> && b == T(-1) ? 0 : a % b;
    });
  } else if (name == "min") {
    Map(d, [](T a, T b) { return a < b ? a : b; });
  } else if (name == "max") {
    Map(d, [](T a, T b) { return a < b ? b : a; });
  } else if (name == "shr") {
    Map(d, [](T a, U32 count) -> T {
      constexpr U32 kLast = kBitsIn<T> - 1;
      if (std::is_unsigned_v<T> && count > kLast) return 0;
      return a >> (count > kLast ? kLast : count);
    });
  }
}

// The ISA takes the low byte of a field's position and length. On a card, the
// 64-bit forms take all of each.
U32 FieldOperand(const M& m, U32 operand) {
  return m.type.bits == 64 ? operand : operand & 0xff;
}

U64 ExtractField(const M& m, U64 a, U32 position, U32 length) {
  position = FieldOperand(m, position);
  length = FieldOperand(m, length);
  if (length == 0) return 0;
  // Extending first makes the bits past the top copies of the sign, or zeros.
  a = Extend(a, m.type);
  const U64 shifted = m.type.is_signed()
                          ? static_cast<int64_t>(a) >> std::min(position, 63u)
                          : (position < 64 ? a >> position : 0);
  return Extend(shifted,
                {m.type.kind, static_cast<uint8_t>(std::min(length, 64u))});
}

U32 FindLeadingBit(const M& m, U64 a) {
  a = Extend(a, m.type);
  if (m.type.is_signed() && static_cast<int64_t>(a) < 0) a = ~a;
  if (a == 0) return ~U32{0};
  const int position = std::bit_width(a) - 1;
  return m.variant != 0 ? m.type.bits - 1 - position : position;
}

U32 Permute(U32 a, U32 b, U32 selectors) {
  const U64 bytes = U64{b} << 32 | a;
  U32 result = 0;
  for (int i = 0; i < 4; ++i, selectors >>= 4) {
    U32 byte = bytes >> (selectors & 7) * 8 & 0xff;
    if ((selectors & 8) != 0) byte = byte >= 0x80 ? 0xff : 0;
    result |= byte << i * 8;
  }
  return result;
}

// A mode of prmt stands for four lists of selectors, of which `c` picks one.
void DecodePermute(Decoder& d) {
  static constexpr uint16_t kSelectors[][4] = {
      {0x3210, 0x4321, 0x5432, 0x6543}, {0x5670, 0x6701, 0x7012, 0x0123},
      {0x0000, 0x1111, 0x2222, 0x3333}, {0x3210, 0x3211, 0x3222, 0x3333},
      {0x0000, 0x1110, 0x2210, 0x3210}, {0x1010, 0x3232, 0x1010, 0x3232}};
  const int mode = d.TakeOneOf({"f4e", "b4e", "rc8", "ecl", "ecr", "rc16"});
  if (mode < 0) {
    return Map(d, [](U32 a, U32 b, U32 c) { return Permute(a, b, c); });
  }
  d.modifiers().variant = mode;
  Map(d, [](const M& m, U32 a, U32 b, U32 c) {
    return Permute(a, b, kSelectors[m.variant][c % 4]);
  });
}

void DecodeBitMask(Decoder& d) {
  const int clamp = d.TakeOneOf({"wrap", "clamp"});
  if (clamp < 0) return;
  d.modifiers().variant = clamp;
  Map(d, [](const M& m, U32 position, U32 width) {
    const auto limit = [&](U32 x) {
      return m.variant != 0 ? std::min(x, 32u) : x % 32;
    };
    return LowBits(limit(width)) << limit(position);
  });
}

// Adds to `sum` the products of the parts of `a` and the low bytes of `b`.
U32 DotProduct(const M& m, uint8_t part_bits, U32 a, U32 b, U32 sum) {
  for (int i = 0; i < 32 / part_bits; ++i) {
    sum += Extend(a >> i * part_bits, {m.type.kind, part_bits}) *
           Extend(b >> i * 8, {m.source_type.kind, 8});
  }
  return sum;
}

void DecodeDotProduct(Decoder& d) {
  if (d.name() == "dp4a") {
    Map(d, [](const M& m, U32 a, U32 b, U32 c) {
      return DotProduct(m, 8, a, b, c);
    });
  } else if (const int half = d.TakeOneOf({"lo", "hi"}); half >= 0) {
    d.modifiers().variant = 16 * half;
    Map(d, [](const M& m, U32 a, U32 b, U32 c) {
      return DotProduct(m, 16, a, b >> m.variant, c);
    });
  }
}

U32 LookUp3(U32 a, U32 b, U32 c, U32 table) {
  U32 result = 0;
  for (int row = 0; row < 8; ++row) {
    if ((table >> row & 1) == 0) continue;
    result |= ((row & 4) != 0 ? a : ~a) & ((row & 2) != 0 ? b : ~b) &
              ((row & 1) != 0 ? c : ~c);
  }
  return result;
}

void DecodeFunnelShift(Decoder& d) {
  const int right = d.TakeOneOf({"l", "r"});
  const int clamp = d.TakeOneOf({"wrap", "clamp"});
  if (right < 0 || clamp < 0) return;
  d.modifiers().variant = right | clamp << 1;
  Map(d, [](const M& m, U32 low, U32 high, U32 count) {
    count = (m.variant & 2) != 0 ? std::min(count, 32u) : count & 31;
    return (U64{high} << 32 | low) >>
           ((m.variant & 1) != 0 ? count : 32 - count);
  });
}

void DecodeBitwise(Decoder& d) {
  const std::string_view name = d.name();
  if (name == "and") {
    Map(d, [](U64 a, U64 b) { return a & b; });
  } else if (name == "or") {
    Map(d, [](U64 a, U64 b) { return a | b; });
  } else if (name == "xor") {
    Map(d, [](U64 a, U64 b) { return a ^ b; });
  } else if (name == "not") {
    Map(d, [](U64 a) { return ~a; });
  } else if (name == "cnot") {
    Map(d, [](const M& m, U64 a) -> U64 { return Extend(a, m.type) == 0; });
  } else if (name == "lop3") {
    Map(d,
        [](U32 a, U32 b, U32 c, U32 table) { return LookUp3(a, b, c, table); });
  } else if (name == "shl") {
    Map(d, [](U64 a, U32 count) { return count < 64 ? a << count : 0; });
  } else if (name == "shf") {
    DecodeFunnelShift(d);
  } else if (name == "prmt") {
    DecodePermute(d);
  } else if (name == "bmsk") {
    DecodeBitMask(d);
  } else if (name == "popc") {
    Map(d, [](const M& m, U64 a) { return std::popcount(Extend(a, m.type)); });
  } else if (name == "clz") {
    Map(d, [](const M& m, U64 a) {
      return m.type.bits - std::bit_width(Extend(a, m.type));
    });
  } else if (name == "brev") {
    Map(d, [](const M& m, U64 a) {
      return __builtin_bitreverse64(a) >> (64 - m.type.bits);
    });
  } else if (name == "bfind") {
    d.modifiers().variant = d.Take("shiftamt");
    Map(d, [](const M& m, U64 a) { return FindLeadingBit(m, a); });
  } else if (name == "bfe") {
    Map(d, [](const M& m, U64 a, U32 position, U32 length) {
      return ExtractField(m, a, position, length);
    });
  } else if (name == "bfi") {
    Map(d, [](const M& m, U64 field, U64 base, U32 position, U32 length) {
      position = FieldOperand(m, position);
      if (position >= 64) return base;
      const U64 mask = LowBits(FieldOperand(m, length)) << position;
      return (base & ~mask) | (field << position & mask);
    });
  }
}

template <typename Operation>
bool CombinePredicates(Warp& warp, const Instruction& instruction, Mask lanes) {
  const auto& operands = instruction.operands;
  WritePredicate(warp[operands[0]], lanes,
                 Operation{}(warp[operands[1]][0], warp[operands[2]][0]));
  return true;
}

void DecodePredicateLogic(Decoder& d) {
  const std::string_view name = d.name();
  Handler handler = nullptr;
  if (name == "and") handler = CombinePredicates<std::bit_and<>>;
  if (name == "or") handler = CombinePredicates<std::bit_or<>>;
  if (name == "xor" || name == "not")
    handler = CombinePredicates<std::bit_xor<>>;
  if (handler == nullptr) return;
  d.Emit(handler, {d.Destination(), d.Source(kPred),
                   name == "not" ? Operand{} : d.Source(kPred)});
}

}  // namespace

void DecodeInteger(Decoder& d) {
  if (d.type() == kPred) return DecodePredicateLogic(d);
  if (!d.type().is_integer()) return;
  const std::string_view name = d.name();
  if (name == "add" || name == "addc" || name == "sub" || name == "subc") {
    DecodeSumOrProduct(d, /*multiplies=*/false, /*adds=*/true);
  } else if (name == "mul" || name == "mul24") {
    DecodeSumOrProduct(d, /*multiplies=*/true, /*adds=*/false);
  } else if (name == "mad" || name == "madc" || name == "mad24") {
    DecodeSumOrProduct(d, /*multiplies=*/true, /*adds=*/true);
  } else if (name == "dp4a" || name == "dp2a") {
    DecodeDotProduct(d);
  } else if (name == "neg") {
    Map(d, [](U64 a) { return -a; });
  } else if (name == "abs") {
    Map(d, [](const M& m, U64 a) {
      return static_cast<int64_t>(Extend(a, m.type)) < 0 ? -a : a;
    });
  } else if (name == "sad") {
    Map(d, [](const M& m, U64 a, U64 b, U64 c) {
      a = Extend(a, m.type);
      b = Extend(b, m.type);
      const U64 sign = U64{m.type.is_signed()} << 63;
      return c + ((a ^ sign) < (b ^ sign) ? b - a : a - b);
    });
  } else {
    WithIntegerType(d.type(), [&]<typename T>(T) { DecodeTyped<T>(d); });
    DecodeBitwise(d);
  }
}

}  // namespace omprr::sim::ptx
