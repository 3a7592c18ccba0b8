// The .approx and .full instructions. They usually give the double-precision
// result, rounded, which is not what a card gives bit for bit. Under a
// variation they move as far as the PTX ISA's bound on their error allows, or
// further where an H100 does.

#include <algorithm>
#include <cmath>
#include <numbers>

#include "sim/core/variation.h"
#include "sim/cuda/ptx/elementwise.h"
#include "sim/cuda/ptx/floats.h"
#include "sim/cuda/ptx/grid.h"
#include "sim/cuda/ptx/instructions.h"

namespace omprr::sim::ptx {
namespace {

using M = Modifiers;

// The bounds on the absolute error in single precision, given the operand and
// the exact result.

// The ISA counts from the rounded result.
template <int kUnits>
double WithinUnits(double /*x*/, double exact) {
  return static_cast<float>(exact) == 0
             ? 0
             : (kUnits + 0.5) * UnitInLastPlace<float>(exact);
}

double SquareRootError(double /*x*/, double exact) { return 0x1p-23 * exact; }

double ReciprocalSquareRootError(double /*x*/, double exact) {
  return std::exp2(-22.9) * exact;
}

// Beyond 100 pi the ISA has no bound. A card's error grows with the operand.
double SineError(double x, double /*exact*/) {
  return std::fabs(x) <= 2 * std::numbers::pi
             ? std::exp2(-20.4)
             : std::clamp(0x1p-22 * std::fabs(x), std::exp2(-14.7), 2.0);
}

double LogarithmError(double /*x*/, double exact) {
  return 0x1p-22 * std::max(std::fabs(exact), 1.0);
}

// A subnormal operand is passed through.
double TanhError(double x, double exact) {
  return std::fabs(x) < 0x1p-126 ? 0 : 0x1p-11 * std::fabs(exact);
}

struct Approximation {
  std::string_view name;
  double (*compute)(double x);
  double (*error)(double x, double exact);
};

constexpr Approximation kApproximations[] = {
    {"rcp", [](double x) { return 1 / x; }, WithinUnits<1>},
    {"rsqrt", [](double x) { return 1 / std::sqrt(x); },
     ReciprocalSquareRootError},
    {"sqrt", [](double x) { return std::sqrt(x); }, SquareRootError},
    {"sin", [](double x) { return std::sin(x); }, SineError},
    {"cos", [](double x) { return std::cos(x); }, SineError},
    {"lg2", [](double x) { return std::log2(x); }, LogarithmError},
    {"ex2", [](double x) { return std::exp2(x); }, WithinUnits<2>},
    {"tanh", [](double x) { return std::tanh(x); }, TanhError},
};

// The ISA gives the results for zeros, infinities and NaNs exactly.
bool IsSpecial(double x) { return x == 0 || !std::isfinite(x); }

float InSingle(const M& m, Direction direction, float a, float /*b*/) {
  const Approximation& approximation = kApproximations[m.variant];
  const double x = Input(m, a);
  const double exact = approximation.compute(x);
  if (direction == Direction::kNone || IsSpecial(x)) {
    return Output<float>(m, exact);
  }
  return Output(
      m, Displace<float>(exact, approximation.error(x, exact), direction));
}

double UpperWord(double x) { return FromBits<double>(ToBits(x) >> 32 << 32); }

// The ISA gives no bound for these, so they move by about one unit in the last
// place, as on a card.
double InDouble(const M& m, Direction direction, double a, double /*b*/) {
  const auto compute = kApproximations[m.variant].compute;
  // The .ftz forms read and write only the upper 32 bits.
  const bool upper_word = m.mode.flush_inputs;
  double result = compute(upper_word ? UpperWord(Input(m, a)) : a);
  if (direction != Direction::kNone && std::isnormal(result)) {
    const double unit = UnitInLastPlace<double>(result);
    result = Displace<double>(result, upper_word ? 0x1.2p32 * unit : unit,
                              direction);
  }
  if (!upper_word) return result;
  return std::isnan(result) ? FromBits<double>(0x7fffffff'00000000)
                            : UpperWord(Output(m, result));
}

// The variant says whether it is div.full.
float Divide(const M& m, Direction direction, float a, float b) {
  // div.approx multiplies by a reciprocal, which underflows for a huge b.
  if (m.variant == 0 && std::fabs(b) > 0x1p126f) {
    return Canonical(a * std::copysign(0.0f, b));
  }
  const double exact = double{Input(m, a)} / Input(m, b);
  return Output(m, Displace<float>(exact, WithinUnits<2>(a, exact), direction));
}

template <typename T, T kCompute(const M&, Direction, T, T)>
bool Approximate(Warp& warp, const Instruction& instruction, Mask lanes) {
  const Direction direction =
      warp.grid().NoteApproximate(instruction.source->opcode);
  Lanes& out = warp[instruction.operands[0]];
  const Lanes& a = warp[instruction.operands[1]];
  const Lanes& b = warp[instruction.operands[2]];
  ForEachLane(lanes, [&](int lane) {
    out[lane] = ToBits(kCompute(instruction.modifiers, direction,
                                FromBits<T>(a[lane]), FromBits<T>(b[lane])));
  });
  return true;
}

}  // namespace

void DecodeApproximate(Decoder& d, bool full_range) {
  if (d.name() == "div" && d.type() == kF32) {
    d.modifiers().variant = full_range;
    d.Emit(Approximate<float, Divide>,
           {d.Destination(), d.Source(kF32), d.Source(kF32)});
    return;
  }
  const auto* found =
      std::ranges::find(kApproximations, d.name(), &Approximation::name);
  if (found == std::end(kApproximations) || d.type().is_half()) return;
  d.modifiers().variant = found - kApproximations;
  d.Emit(d.type() == kF32 ? Approximate<float, InSingle>
                          : Approximate<double, InDouble>,
         {d.Destination(), d.Source(d.type())});
}

}  // namespace omprr::sim::ptx
