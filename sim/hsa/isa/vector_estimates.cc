// The approximate vector operations. They usually give the double-precision
// result, rounded, which is not what a card gives bit for bit. Under a
// variation they move as far as the ISA manual's bound on their error allows.

#include <algorithm>
#include <bit>
#include <cmath>
#include <numbers>
#include <type_traits>

#include "sim/core/ieee.h"
#include "sim/core/variation.h"
#include "sim/hsa/isa/vector_operation.h"

namespace omprr::sim::hsa {
namespace {

using ieee::FlushSubnormal;
using enum VectorOperation::Trait;

// The manual's bound is one unit in the last place, and this many for doubles.
// It gives none for sine, cosine and dot products, which move by one unit too.
constexpr double kDoubleErrorInUnits = 0x1p29;

// Every result that the manual's examples fix is zero, infinite, NaN or a power
// of two.
bool IsFixed(double exact) {
  return !std::isnormal(exact) || std::bit_cast<uint64_t>(exact) << 12 == 0;
}

template <typename T>
T Move(double exact, int32_t direction) {
  const T usual = static_cast<T>(exact);
  if (direction == 0 || usual == 0 || IsFixed(exact)) return usual;
  const double units = std::is_same_v<T, double> ? kDoubleErrorInUnits : 1;
  return Displace<T>(exact, units * UnitInLastPlace<T>(exact),
                     static_cast<Direction>(direction));
}

Half MoveHalf(double exact, int32_t direction) {
  constexpr int kInfinity = 0x7c00;
  const Half usual = Half::Round(exact);
  const int magnitude = usual.bits & 0x7fff;
  const bool already_beyond =
      direction * (std::fabs(usual.ToFloat()) - std::fabs(exact)) > 0;
  if (IsFixed(exact) || already_beyond || magnitude == 0 ||
      std::max(magnitude, magnitude + direction) >= kInfinity) {
    return usual;
  }
  return {static_cast<uint16_t>(usual.bits + direction)};
}

// Each function below has `Exact`, and may override these.
struct Function {
  static constexpr bool kHasDouble = false;
  // Whatever the mode.
  static constexpr bool kFlushesFloats = true;

  // What the compiler's correctly rounded sequence makes of an estimate. A few
  // estimates within the bound would spoil such a sequence, so no card can give
  // those, and neither does a variation.
  template <typename T>
  static T Refine(T /*x*/, T /*estimate*/) {
    return 0;
  }
};

template <typename T>
constexpr int kRefinementSteps = std::is_same_v<T, double> ? 2 : 1;

struct Reciprocal : Function {
  static constexpr bool kHasDouble = true;
  static double Exact(double x) { return 1 / x; }

  // The rest of a division uses only this refined reciprocal.
  template <typename T>
  static T Refine(T x, T estimate) {
    for (int step = 0; step < kRefinementSteps<T>; ++step) {
      estimate = std::fma(std::fma(-x, estimate, T{1}), estimate, estimate);
    }
    return estimate;
  }
};

struct ReciprocalSquareRoot : Function {
  static constexpr bool kHasDouble = true;
  static double Exact(double x) { return 1 / std::sqrt(x); }

  // The square root, by Goldschmidt's method.
  template <typename T>
  static T Refine(T x, T estimate) {
    T root = x * estimate;
    T half_reciprocal = estimate / 2;
    const T error = std::fma(-half_reciprocal, root, T{0.5});
    root = std::fma(root, error, root);
    half_reciprocal = std::fma(half_reciprocal, error, half_reciprocal);
    for (int step = 0; step < kRefinementSteps<T>; ++step) {
      root = std::fma(std::fma(-root, root, x), half_reciprocal, root);
    }
    return root;
  }
};

struct SquareRoot : Function {
  static constexpr bool kHasDouble = true;
  static double Exact(double x) { return std::sqrt(x); }
};

struct Exponential : Function {
  static double Exact(double x) { return std::exp2(x); }
};

struct Logarithm : Function {
  static double Exact(double x) { return std::log2(x); }
};

// The sine and the cosine take revolutions.
struct Sine : Function {
  static constexpr bool kFlushesFloats = false;
  static double Exact(double turns) {
    if (turns == 0) return turns;
    double reduced = turns - std::round(turns);
    if (std::fabs(reduced) > 0.25) {
      reduced = std::copysign(0.5, reduced) - reduced;
    }
    return std::sin(2 * std::numbers::pi * reduced);
  }
};

struct Cosine : Function {
  static double Exact(double turns) {
    const double reduced = turns - std::round(turns);
    if (std::isnan(reduced)) return reduced;
    return Sine::Exact(0.25 - std::fabs(reduced));
  }
};

template <typename F, typename T>
T Estimate(T x, int32_t direction) {
  const double exact = F::Exact(x);
  const T usual = static_cast<T>(exact);
  const T moved = Move<T>(exact, direction);
  if (moved == usual) return usual;
  return F::Refine(x, moved) == F::Refine(x, usual) ? moved : usual;
}

template <typename F>
void DefineEstimate(VectorTable& t, std::string_view stem) {
  t.SetInfix(stem);
  t.Define(
      "v_#_f16",
      [](Half a, int32_t direction) {
        return MoveHalf(F::Exact(a.ToFloat()), direction);
      },
      kApproximate);
  t.Define(
      "v_#_f32",
      [](float a, int32_t direction) {
        return F::kFlushesFloats
                   ? FlushSubnormal(Estimate<F>(FlushSubnormal(a), direction))
                   : Estimate<F>(a, direction);
      },
      kApproximate);
  if constexpr (F::kHasDouble) {
    t.Define(
        "v_#_f64",
        [](double a, int32_t direction) { return Estimate<F>(a, direction); },
        kApproximate);
  }
}

}  // namespace

void DefineEstimates(VectorTable& t) {
  DefineEstimate<Reciprocal>(t, "rcp");
  DefineEstimate<Reciprocal>(t, "rcp_iflag");
  DefineEstimate<ReciprocalSquareRoot>(t, "rsq");
  DefineEstimate<SquareRoot>(t, "sqrt");
  DefineEstimate<Exponential>(t, "exp");
  DefineEstimate<Logarithm>(t, "log");
  DefineEstimate<Sine>(t, "sin");
  DefineEstimate<Cosine>(t, "cos");

  const auto dot = [](uint32_t a, uint32_t b, float c, int32_t direction) {
    const auto half = [](uint32_t bits) {
      return Half{static_cast<uint16_t>(bits)}.ToExact();
    };
    const long double exact =
        half(a) * half(b) + half(a >> 16) * half(b >> 16) + FlushSubnormal(c);
    return FlushSubnormal(direction == 0 ? static_cast<float>(exact)
                                         : Move<float>(exact, direction));
  };
  t.Define("v_dot2_f32_f16", dot, kApproximate);
  t.Define("v_dot2c_f32_f16", dot, kApproximate | kAccumulates);
}

}  // namespace omprr::sim::hsa
