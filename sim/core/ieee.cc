#include "sim/core/ieee.h"

#include <algorithm>

namespace omprr::sim::ieee {
namespace {

// The host's own arithmetic is exact in every mode. This file is compiled with
// -frounding-math, and volatile values keep each operation inside its scope.
class ScopedRounding {
 public:
  explicit ScopedRounding(Rounding rounding)
      : directed_(rounding != Rounding::kNearestEven) {
    constexpr int kModes[] = {FE_TONEAREST, FE_TOWARDZERO, FE_DOWNWARD,
                              FE_UPWARD};
    if (directed_) std::fesetround(kModes[static_cast<int>(rounding)]);
  }
  ~ScopedRounding() {
    if (directed_) std::fesetround(FE_TONEAREST);
  }

 private:
  bool directed_;
};

struct Layout {
  int fraction_bits;
  int bias;

  int infinity() const { return (2 * bias + 1) << fraction_bits; }
};

Layout LayoutOf(Format16 format) {
  return format == Format16::kHalf ? Layout{10, 15} : Layout{7, 127};
}

}  // namespace

DefaultEnvironment::DefaultEnvironment() {
  std::fegetenv(&saved_);
  std::fesetenv(FE_DFL_ENV);
}

DefaultEnvironment::~DefaultEnvironment() { std::fesetenv(&saved_); }

template <typename T>
T internal::Compute(Operation operation, T a, T b, T c, Mode mode) {
  const volatile T x = mode.flush_inputs ? FlushSubnormal(a) : a;
  const volatile T y = mode.flush_inputs ? FlushSubnormal(b) : b;
  const volatile T z = mode.flush_inputs ? FlushSubnormal(c) : c;
  volatile T result = 0;
  {
    const ScopedRounding scope(mode.rounding);
    switch (operation) {
      case Operation::kAdd:
        result = x + y;
        break;
      case Operation::kMultiply:
        result = x * y;
        break;
      case Operation::kDivide:
        result = x / y;
        break;
      case Operation::kFma:
        result = std::fma(x, y, z);
        break;
      case Operation::kSqrt:
        result = std::sqrt(x);
        break;
    }
  }
  return mode.flush_result ? FlushSubnormal<T>(result) : T{result};
}

template float internal::Compute(Operation, float, float, float, Mode);
template double internal::Compute(Operation, double, double, double, Mode);

template <typename T>
T Round(long double exact, Rounding rounding) {
  const volatile long double input = exact;
  const ScopedRounding scope(rounding);
  const volatile T result = static_cast<T>(input);
  return result;
}

template float Round(long double, Rounding);
template double Round(long double, Rounding);

uint16_t Narrow16(long double exact, Format16 format, Rounding rounding) {
  if (std::isnan(exact)) return 0x7fff;
  const Layout layout = LayoutOf(format);
  const bool negative = std::signbit(exact);
  const int sign = negative ? 0x8000 : 0;
  if (exact == 0) return sign;
  if (std::isinf(exact)) return sign | layout.infinity();

  const int exponent = std::max(std::ilogb(exact), 1 - layout.bias);
  const auto significand = static_cast<int64_t>(std::fabs(RoundToIntegral(
      std::scalbn(exact, layout.fraction_bits - exponent), rounding)));
  // The leading bit, and any carry from rounding, add into the exponent field.
  const int64_t bits =
      (int64_t{exponent + layout.bias - 1} << layout.fraction_bits) +
      significand;
  if (bits < layout.infinity()) return sign | bits;
  const bool to_infinity =
      rounding == Rounding::kNearestEven ||
      rounding == (negative ? Rounding::kDown : Rounding::kUp);
  return sign | (layout.infinity() - (to_infinity ? 0 : 1));
}

float Widen16(uint16_t bits, Format16 format) {
  const Layout layout = LayoutOf(format);
  const int magnitude = bits & 0x7fff;
  if (magnitude > layout.infinity()) return NAN;
  float value = INFINITY;
  if (magnitude < layout.infinity()) {
    const int exponent = std::max(magnitude >> layout.fraction_bits, 1);
    const int significand =
        magnitude - ((exponent - 1) << layout.fraction_bits);
    value = std::ldexp(static_cast<float>(significand),
                       exponent - layout.bias - layout.fraction_bits);
  }
  return (bits & 0x8000) != 0 ? -value : value;
}

}  // namespace omprr::sim::ieee
