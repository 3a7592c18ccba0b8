#include <algorithm>
#include <cmath>

#include "sim/cuda/ptx/elementwise.h"
#include "sim/cuda/ptx/floats.h"
#include "sim/cuda/ptx/instructions.h"

namespace omprr::sim::ptx {
namespace {

using M = Modifiers;

__int128 ReadInteger(uint64_t bits, Type type) {
  bits = Extend(bits, type);
  return type.is_signed() ? __int128{static_cast<int64_t>(bits)} : bits;
}

uint64_t Saturate(__int128 value, Type type) {
  const __int128 end = __int128{1} << (type.bits - type.is_signed());
  return std::clamp<__int128>(value, type.is_signed() ? -end : 0, end - 1);
}

double ReadSource(const M& m, uint64_t bits) {
  return ReadFloat(bits, m.source_type, m.mode.flush_inputs);
}

// The variant of a conversion to 16 bits that turns negative values into 0.
constexpr uint8_t kRelu = 1;

uint64_t WriteFloat(const M& m, long double exact) {
  if (m.variant == kRelu && exact <= 0) exact = 0;
  if (m.type.is_half()) return WriteHalf(exact, m);
  if (m.type == kF32) {
    return ToBits(Output(m, FlushedAfterRounding<float>(m, [&](float scale) {
                           return ieee::Round<float>(scale * exact,
                                                     m.mode.rounding);
                         })));
  }
  return ToBits(Output(m, ieee::Round<double>(exact, m.mode.rounding)));
}

int FractionBits(Type type) {
  if (type.is_half()) return type.kind == Type::kBfloat ? 7 : 10;
  return type == kF32 ? 23 : 52;
}

// On the way to or from double precision, a NaN keeps its sign and payload.
uint64_t ConvertNan(Type from, Type to, uint64_t bits) {
  const uint64_t fraction = bits << (64 - FractionBits(from)) | uint64_t{1}
                                                                    << 63;
  const uint64_t sign = uint64_t{1} << (to.bits - 1);
  const uint64_t exponent = sign - (uint64_t{1} << FractionBits(to));
  return (bits >> (from.bits - 1) & 1) * sign | exponent |
         fraction >> (64 - FractionBits(to));
}

uint64_t BetweenFloats(const M& m, uint64_t bits) {
  const double value = ReadSource(m, bits);
  if (!std::isnan(value) || m.saturate) return WriteFloat(m, value);
  const Type from = m.source_type;
  if (m.mode.flush_inputs) {
    bits = ToBits(Canonical(FromBits<float>(bits)));
  } else if (from == m.type || (from.kind == Type::kBfloat && m.type == kF32)) {
    // These only move bits.
    return bits << (m.type.bits - from.bits);
  }
  return from == kF64 || m.type == kF64 ? ConvertNan(from, m.type, bits)
                                        : WriteFloat(m, value);
}

uint64_t FloatToInteger(const M& m, uint64_t bits) {
  const double value = ReadSource(m, bits);
  if (std::isnan(value)) {
    const bool wide = m.source_type == kF64 || m.type.bits == 64;
    return wide ? Extend(uint64_t{1} << (m.type.bits - 1), m.type) : 0;
  }
  return Saturate(
      m.type.is_signed()
          ? __int128{ieee::ToInteger<int64_t>(value, m.mode.rounding)}
          : __int128{ieee::ToInteger<uint64_t>(value, m.mode.rounding)},
      m.type);
}

// Two saturated values side by side. Above two bytes come the low bits of `c`.
void DecodePack(Decoder& d) {
  if (!d.Take("sat") || d.type().bits > 16) return;
  const Handler pack =
      Elementwise([](const M& m, int32_t a, int32_t b, uint64_t c) {
        const auto field = [&](int32_t x) {
          return Extend(Saturate(x, m.type), {Type::kBits, m.type.bits});
        };
        return (c << m.type.bits | field(a)) << m.type.bits | field(b);
      });
  d.Emit(pack, {d.Destination(), d.Source(), d.Source(),
                d.Take("b32") ? d.Source() : d.Constant(0)});
}

void DecodeBetweenIntegers(Decoder& d) {
  if (d.Take("pack")) return DecodePack(d);
  const Type from = d.modifiers().source_type;
  if (d.Take("sat")) {
    Map(d, [](const M& m, uint64_t a) {
      return Saturate(ReadInteger(a, m.source_type), m.type);
    });
  } else if (from.bits == 32 && d.type().bits == 64) {
    from.is_signed() ? Map(d, [](int32_t a) { return int64_t{a}; })
                     : Map(d, [](uint32_t a) { return uint64_t{a}; });
  } else {
    Map(d, [](const M& m, uint64_t a) {
      return Extend(Extend(a, m.source_type), m.type);
    });
  }
}

// The conversions that compilers emit most, in the host's own arithmetic.
bool DecodeCommon(Decoder& d) {
  const M& m = d.modifiers();
  if (!m.mode.IsDefault() || m.saturate) return false;
  constexpr Type kS32{Type::kSigned, 32};
  if (m.source_type == kS32 && m.type == kF32) {
    Map(d, [](int32_t a) { return static_cast<float>(a); });
  } else if (m.source_type == kS32 && m.type == kF64) {
    Map(d, [](int32_t a) { return static_cast<double>(a); });
  } else if (m.source_type == kF32 && m.type == kF64) {
    Map(d, [](float a) { return static_cast<double>(a); });
  } else if (m.source_type == kF64 && m.type == kF32) {
    Map(d, [](double a) { return static_cast<float>(a); });
  } else {
    return false;
  }
  return true;
}

}  // namespace

void DecodeConversion(Decoder& d) {
  if (d.name() != "cvt") return;
  M& modifiers = d.modifiers();
  const Type from = modifiers.source_type;
  const Type to = modifiers.type;
  if (from.paired) return d.Reject();
  if (from.is_integer() && to.is_integer()) return DecodeBetweenIntegers(d);

  TakeFloatModifiers(d);
  // Here .ftz applies to single precision only. Whatever the ISA says, a card
  // does not flush on the way to f16.
  constexpr Type kF16{Type::kFloat, 16};
  modifiers.mode.flush_inputs &= from == kF32 && to != kF16;
  modifiers.mode.flush_result &= to == kF32;
  if (to.is_half() && d.Take("relu")) modifiers.variant = kRelu;
  const int integral = d.TakeOneOf({"rni", "rzi", "rmi", "rpi"});
  if (integral >= 0) {
    modifiers.mode.rounding = static_cast<ieee::Rounding>(integral);
  } else if (DecodeCommon(d)) {
    return;
  }

  Handler handler = nullptr;
  if (to.paired) {
    if (from != kF32) return d.Reject();
    return Map(d, [](const M& m, float a, float b) {
      return WriteFloat(m, a) << 16 | WriteFloat(m, b);
    });
  } else if (from.is_integer()) {
    handler = Elementwise([](const M& m, uint64_t a) {
      return WriteFloat(m, ReadInteger(a, m.source_type));
    });
  } else if (to.is_integer()) {
    handler = Elementwise(
        [](const M& m, uint64_t a) { return FloatToInteger(m, a); });
  } else if (integral >= 0) {
    handler = Elementwise([](const M& m, uint64_t a) {
      return WriteFloat(
          m, ieee::RoundToIntegral(ReadSource(m, a), m.mode.rounding));
    });
  } else {
    handler =
        Elementwise([](const M& m, uint64_t a) { return BetweenFloats(m, a); });
  }
  d.Emit(handler, {d.Destination(), d.Source(from)});
}

}  // namespace omprr::sim::ptx
