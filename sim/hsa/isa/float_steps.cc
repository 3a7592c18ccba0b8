#include "sim/hsa/isa/float_steps.h"

#include <algorithm>
#include <bit>
#include <cfenv>
#include <cmath>
#include <cstdlib>
#include <cstring>
#include <iterator>
#include <limits>

namespace omprr::sim::hsa {
namespace {

// The first 1201 bits of the fraction of 2/pi.
constexpr uint64_t kTwoOverPi[] = {
    0xa2f9836e4e441529, 0xfc2757d1f534ddc0, 0xdb6295993c439041,
    0xfe5163abdebbc561, 0xb7246e3a424dd2e0, 0x06492eea09d1921c,
    0xfe1deb1cb129a73e, 0xe88235f52ebb4484, 0xe99c7026b45f7e41,
    0x3991d639835339f4, 0x9c845f8bbdf9283b, 0x1ff897ffde05980f,
    0xef2f118b5a0a6d1f, 0x6d367ecf27cb09b7, 0x4f463f669e5fea2d,
    0x7527bac7ebe5f17b, 0x3d0739f78a5292ea, 0x6bfb5fb11f8d5d08,
    0x56033046fc7b0000};

int BiasedExponent(float x) { return std::bit_cast<uint32_t>(x) >> 23 & 0xff; }
int BiasedExponent(double x) {
  return std::bit_cast<uint64_t>(x) >> 52 & 0x7ff;
}

template <typename T>
struct Division;

template <>
struct Division<float> {
  static constexpr float kScale = 0x1p64f;
  static constexpr int kHugeQuotient = 96;
  static constexpr int kTinyNumerator = 23;
  static constexpr int kVanishingQuotient = -150;
};

template <>
struct Division<double> {
  static constexpr double kScale = 0x1p128;
  static constexpr int kHugeQuotient = 768;
  static constexpr int kTinyNumerator = 53;
  static constexpr int kVanishingQuotient = -1075;
};

template <typename T>
bool IsModerate(T x) {
  constexpr int kBias = std::numeric_limits<T>::max_exponent - 1;
  return std::abs(BiasedExponent(x) - kBias) < Division<T>::kHugeQuotient / 2;
}

// Rounding to odd keeps enough for a second rounding to be right.
long double FmaRoundedToOdd(long double a, long double b, long double c) {
  const int saved = std::fegetround();
  std::fesetround(FE_DOWNWARD);
  const volatile long double below = std::fma(a, b, c);
  std::fesetround(FE_UPWARD);
  const volatile long double above = std::fma(a, b, c);
  std::fesetround(saved);
  const long double lower = below;
  uint64_t significand = 0;
  std::memcpy(&significand, &lower, sizeof(significand));
  return significand % 2 == 1 ? lower : above;
}

}  // namespace

// The ISA manuals' pseudocode for the three division steps has slips in its
// scale factors. These are the factors under which the compiler's sequence
// rounds correctly, as it does on hardware.
template <typename T>
Flagged<T> ScaleForDivision(T operand, T denominator, T numerator) {
  constexpr T kScale = Division<T>::kScale;
  constexpr T kSmallest = std::numeric_limits<T>::min();
  // Nearly always, no step comes close to the ends of the range.
  if (IsModerate(numerator) && IsModerate(denominator)) return {operand, false};
  const int exponents_apart =
      BiasedExponent(numerator) - BiasedExponent(denominator);
  const bool huge_quotient = exponents_apart >= Division<T>::kHugeQuotient;
  // As measured on RDNA cards, the flag goes by the exponents even where an
  // operand is zero or NaN. v_div_fixup later discards such a quotient.
  if (numerator == 0 || denominator == 0) {
    return {-std::numeric_limits<T>::quiet_NaN(), huge_quotient};
  }
  if (std::isnan(denominator)) {
    return {operand,
            exponents_apart < std::numeric_limits<T>::min_exponent - 1};
  }
  if (huge_quotient) {
    return {operand == denominator ? operand * kScale : operand, true};
  }
  const T divisor = std::fabs(denominator);
  if (divisor < kSmallest) return {operand * kScale, false};
  const bool tiny_quotient =
      std::fabs(numerator) < static_cast<long double>(divisor) * kSmallest;
  if (divisor > 1 / kSmallest) {
    const bool scales = !tiny_quotient || operand == denominator;
    return {scales ? operand / kScale : operand, tiny_quotient};
  }
  if (tiny_quotient) {
    return {operand == numerator ? operand * kScale : operand, true};
  }
  if (BiasedExponent(numerator) <= Division<T>::kTinyNumerator) {
    return {operand * kScale, false};
  }
  return {operand, false};
}

template <typename T>
T FmaAndUnscale(T a, T b, T c, bool scaled) {
  if (!scaled) return std::fma(a, b, c);
  // `c` is the estimate, so its size tells which way it was scaled.
  const T scale =
      std::fabs(c) >= 2 ? Division<T>::kScale : 1 / Division<T>::kScale;
  return static_cast<T>(FmaRoundedToOdd(a, b, c) * scale);
}

template <typename T>
T FixUpQuotient(T quotient, T denominator, T numerator) {
  if (std::isnan(numerator)) return numerator + numerator;
  if (std::isnan(denominator)) return denominator + denominator;
  if (numerator == 0 || denominator == 0 || std::isinf(numerator) ||
      std::isinf(denominator)) {
    return numerator / denominator;
  }
  T magnitude = std::fabs(quotient);
  if (BiasedExponent(numerator) - BiasedExponent(denominator) <
      Division<T>::kVanishingQuotient) {
    magnitude = 0;
  } else if (std::isnan(quotient)) {  // An earlier step overflowed.
    magnitude = std::numeric_limits<T>::infinity();
  }
  return std::signbit(numerator) != std::signbit(denominator) ? -magnitude
                                                              : magnitude;
}

template Flagged<float> ScaleForDivision(float, float, float);
template Flagged<double> ScaleForDivision(double, double, double);
template float FmaAndUnscale(float, float, float, bool);
template double FmaAndUnscale(double, double, double, bool);
template float FixUpQuotient(float, float, float);
template double FixUpQuotient(double, double, double);

double SegmentOfTwoOverPi(double x, uint32_t segment) {
  constexpr int kSegmentBits = 53;
  const int exponent = BiasedExponent(x);
  const int skipped = static_cast<int>(segment % 32) * kSegmentBits +
                      std::max(exponent - 1077, 0);
  const auto word = [](size_t index) -> unsigned __int128 {
    return index < std::size(kTwoOverPi) ? kTwoOverPi[index] : 0;
  };
  const unsigned __int128 window =
      word(skipped / 64) << 64 | word(skipped / 64 + 1);
  const auto bits =
      static_cast<uint64_t>(window << skipped % 64 >> (128 - kSegmentBits));
  // The caller scales the largest arguments down to match.
  const int boost = exponent >= 1968 ? 128 : 0;
  return std::ldexp(static_cast<double>(bits), boost - kSegmentBits - skipped);
}

}  // namespace omprr::sim::hsa
