#include <algorithm>
#include <cmath>

#include "sim/cuda/ptx/elementwise.h"
#include "sim/cuda/ptx/floats.h"
#include "sim/cuda/ptx/instructions.h"

namespace omprr::sim::ptx {
namespace {

using M = Modifiers;

// The variant of min and max.
enum ExtremumFlags : uint8_t { kMaximum = 1, kPropagateNan = 2 };

template <typename T>
T Extremum(uint8_t flags, T a, T b) {
  if (std::isnan(a) || std::isnan(b)) {
    if ((flags & kPropagateNan) != 0) return a + b;
    return WithNanOf(std::isnan(a) ? b : a, b);
  }
  const bool a_is_less = a < b || (a == b && std::signbit(a));
  return a_is_less == ((flags & kMaximum) != 0) ? b : a;
}

uint8_t TakeExtremumFlags(Decoder& decoder) {
  return (decoder.name() == "max" ? kMaximum : 0) |
         (decoder.Take("NaN") ? kPropagateNan : 0);
}

// The usual case, without a test of the modifiers in each lane.
template <typename T>
bool DecodePlain(Decoder& d) {
  if (!d.modifiers().mode.IsDefault() || d.modifiers().saturate) return false;
  if (d.name() == "add") {
    Map(d, [](T a, T b) { return WithNanOf(a + b, b, a); });
  } else if (d.name() == "sub") {
    Map(d, [](T a, T b) { return WithNanOf(a - b, b, a); });
  } else if (d.name() == "mul") {
    Map(d, [](T a, T b) { return WithNanOf(a * b, b, a); });
  } else if (d.name() == "fma") {
    Map(d, [](T a, T b, T c) { return WithNanOf(std::fma(a, b, c), b, c, a); });
  } else {
    return false;
  }
  return true;
}

template <typename T>
T Product(const M& m, T a, T b) {
  const T product = FlushedAfterRounding<T>(m, [&](T scale) {
    return ieee::Multiply(scale * Input(m, a), b, m.mode);
  });
  return Output(m, WithNanOf(product, b, a));
}

template <typename T>
T Quotient(const M& m, T a, T b) {
  const T quotient = FlushedAfterRounding<T>(
      m, [&](T scale) { return ieee::Divide(scale * Input(m, a), b, m.mode); });
  return Output(m, WithNanOf(quotient, a, b));
}

template <typename T>
T FusedSum(const M& m, T a, T b, T c) {
  const T sum = FlushedAfterRounding<T>(m, [&](T scale) {
    return ieee::Fma(scale * Input(m, a), b, scale * Input(m, c), m.mode);
  });
  return Output(m, WithNanOf(sum, b, c, a));
}

template <typename T>
void DecodeExact(Decoder& d) {
  const std::string_view name = d.name();
  if (DecodePlain<T>(d)) return;
  if (name == "add") {
    Map(d, [](const M& m, T a, T b) {
      return Output(m, WithNanOf(ieee::Add(a, b, m.mode), b, a));
    });
  } else if (name == "sub") {
    Map(d, [](const M& m, T a, T b) {
      return Output(m, WithNanOf(ieee::Subtract(a, b, m.mode), b, a));
    });
  } else if (name == "mul") {
    Map(d, [](const M& m, T a, T b) { return Product(m, a, b); });
  } else if (name == "fma" || name == "mad") {
    Map(d, [](const M& m, T a, T b, T c) { return FusedSum(m, a, b, c); });
  } else if (name == "div") {
    Map(d, [](const M& m, T a, T b) { return Quotient(m, a, b); });
  } else if (name == "rcp") {
    Map(d, [](const M& m, T a) { return Quotient(m, T{1}, a); });
  } else if (name == "sqrt") {
    Map(d, [](const M& m, T a) { return Output(m, ieee::Sqrt(a, m.mode)); });
  } else if (name == "abs") {
    Map(d,
        [](const M& m, T a) { return Output(m, WithNanOf(std::fabs(a), a)); });
  } else if (name == "neg") {
    Map(d, [](const M& m, T a) { return Output(m, WithNanOf(-a, a)); });
  } else if (name == "copysign") {
    Map(d, [](T a, T b) { return std::copysign(b, a); });
  } else if (name == "min" || name == "max") {
    d.modifiers().variant = TakeExtremumFlags(d);
    Map(d, [](const M& m, T a, T b) {
      return Output(m, Extremum(m.variant, Input(m, a), Input(m, b)));
    });
  }
}

// 16-bit arithmetic is rare, so one slow handler serves it all.
enum HalfOperation : uint8_t { kAdd = 4, kSub, kMul, kFma, kNeg, kAbs };

// Rounds to odd, so that rounding again to 16 bits is as good as rounding once.
double FmaToOdd(double a, double b, double c) {
  const double down = ieee::Fma(a, b, c, {ieee::Rounding::kDown});
  const double up = ieee::Fma(a, b, c, {ieee::Rounding::kUp});
  return down != up && (ToBits(down) & 1) != 0 ? down : up;
}

double ComputeHalf(uint8_t operation, double a, double b, double c) {
  switch (operation) {
    case kAdd:
      return FmaToOdd(a, 1, b);
    case kSub:
      return FmaToOdd(a, 1, -b);
    case kMul:
      return a * b;
    case kFma:
      return FmaToOdd(a, b, c);
    case kNeg:
      return -a;
    case kAbs:
      return std::fabs(a);
    default:
      return Extremum(operation, a, b);
  }
}

uint32_t ComputeHalves(const M& m, uint8_t operation, uint32_t a, uint32_t b,
                       uint32_t c) {
  uint32_t result = 0;
  for (int shift = 0; shift < m.type.bits; shift += 16) {
    const auto read = [&](uint32_t bits) {
      return ReadFloat(bits >> shift, m.type, m.mode.flush_inputs);
    };
    const double exact = ComputeHalf(operation, read(a), read(b), read(c));
    result |= uint32_t{WriteHalf(exact, m)} << shift;
  }
  return result;
}

template <typename T>
uint64_t FmaOfBits(const M& m, uint64_t a, uint64_t b, uint64_t c) {
  return ToBits(FusedSum(m, FromBits<T>(a), FromBits<T>(b), FromBits<T>(c)));
}

void DecodeHalf(Decoder& d) {
  constexpr std::string_view kNames[] = {"add", "sub", "mul",
                                         "fma", "neg", "abs"};
  const auto* found = std::ranges::find(kNames, d.name());
  if (found != std::end(kNames)) {
    d.modifiers().variant = kAdd + (found - kNames);
  } else if (d.name() == "min" || d.name() == "max") {
    d.modifiers().variant = TakeExtremumFlags(d);
  } else {
    return;
  }
  const Handler handler =
      Elementwise([](const M& m, uint32_t a, uint32_t b, uint32_t c) {
        return ComputeHalves(m, m.variant, a, b, c);
      });
  const auto optional = [&] { return d.HasOperand() ? d.Source() : Operand{}; };
  d.Emit(handler, {d.Destination(), d.Source(), optional(), optional()});
}

uint16_t FlushHalf(uint16_t bits, Type type) {
  const int exponent_field = type.kind == Type::kBfloat ? 0x7f80 : 0x7c00;
  return (bits & exponent_field) == 0 ? bits & 0x8000 : bits;
}

}  // namespace

double ReadFloat(uint64_t bits, Type type, bool flush) {
  if (type == kF64) return FromBits<double>(bits);
  if (type.is_half()) {
    return ieee::Widen16(flush ? FlushHalf(bits, type) : bits, FormatOf(type));
  }
  const float value = FromBits<float>(bits);
  return flush ? ieee::FlushSubnormal(value) : value;
}

uint16_t WriteHalf(long double exact, const Modifiers& modifiers) {
  if (modifiers.saturate) exact = exact > 1 ? 1 : exact > 0 ? exact : 0;
  const uint16_t bits =
      ieee::Narrow16(exact, FormatOf(modifiers.type), modifiers.mode.rounding);
  if (!modifiers.mode.flush_result) return bits;
  // As in FlushedAfterRounding. Only f16 has .ftz.
  constexpr int kLeastNormal = 0x400;
  const uint16_t twice =
      ieee::Narrow16(2 * exact, ieee::Format16::kHalf, modifiers.mode.rounding);
  return (twice & 0x7fff) < 2 * kLeastNormal ? bits & 0x8000 : bits;
}

uint64_t FusedMultiplyAdd(const Modifiers& modifiers, uint64_t a, uint64_t b,
                          uint64_t c) {
  if (modifiers.type == kF64) return FmaOfBits<double>(modifiers, a, b, c);
  if (modifiers.type == kF32) return FmaOfBits<float>(modifiers, a, b, c);
  return ComputeHalves(modifiers, kFma, a, b, c);
}

bool TakeFloatModifiers(Decoder& decoder) {
  Modifiers& modifiers = decoder.modifiers();
  modifiers.saturate = decoder.Take("sat");
  modifiers.mode.flush_inputs = decoder.Take("ftz");
  modifiers.mode.flush_result = modifiers.mode.flush_inputs;
  const int rounding = decoder.TakeOneOf({"rn", "rz", "rm", "rp"});
  modifiers.mode.rounding = static_cast<ieee::Rounding>(std::max(rounding, 0));
  return rounding >= 0;
}

void DecodeFloat(Decoder& decoder) {
  if (!decoder.type().is_float()) return;
  TakeFloatModifiers(decoder);
  const int approximation = decoder.TakeOneOf({"approx", "full"});
  if (approximation >= 0) {
    DecodeApproximate(decoder, /*full_range=*/approximation == 1);
  } else if (decoder.type().is_half()) {
    DecodeHalf(decoder);
  } else if (decoder.type() == kF32) {
    DecodeExact<float>(decoder);
  } else {
    DecodeExact<double>(decoder);
  }
}

}  // namespace omprr::sim::ptx
