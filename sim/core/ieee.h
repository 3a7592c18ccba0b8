#ifndef OMPRR_SIM_CORE_IEEE_H_
#define OMPRR_SIM_CORE_IEEE_H_

#include <cfenv>
#include <cmath>
#include <cstdint>
#include <limits>

// Correctly rounded IEEE 754 arithmetic on `float` and `double`. The bits of a
// NaN result are the host's: each vendor's simulator applies its own rule.
// Call these only while a DefaultEnvironment is alive on the thread.
namespace omprr::sim::ieee {

enum class Rounding : uint8_t { kNearestEven, kTowardZero, kDown, kUp };

struct Mode {
  Rounding rounding = Rounding::kNearestEven;
  bool flush_inputs = false;  // Subnormal operands count as signed zeros.
  bool flush_result = false;  // A result that rounds to a subnormal is zeroed.

  bool IsDefault() const {
    return rounding == Rounding::kNearestEven && !flush_inputs && !flush_result;
  }
};

// Shields a kernel from the host program's rounding mode, traps and
// flush-to-zero (which -ffast-math turns on), and the program from the kernel.
class DefaultEnvironment {
 public:
  DefaultEnvironment();
  ~DefaultEnvironment();
  DefaultEnvironment(const DefaultEnvironment&) = delete;
  DefaultEnvironment& operator=(const DefaultEnvironment&) = delete;

 private:
  std::fenv_t saved_;
};

template <typename T>
T FlushSubnormal(T x) {
  return std::fabs(x) < std::numeric_limits<T>::min() ? std::copysign(T{0}, x)
                                                      : x;
}

namespace internal {
enum class Operation : uint8_t { kAdd, kMultiply, kDivide, kFma, kSqrt };
template <typename T>
T Compute(Operation operation, T a, T b, T c, Mode mode);
}  // namespace internal

template <typename T>
T Add(T a, T b, Mode mode = {}) {
  if (mode.IsDefault()) return a + b;
  return internal::Compute<T>(internal::Operation::kAdd, a, b, 0, mode);
}

template <typename T>
T Subtract(T a, T b, Mode mode = {}) {
  return mode.IsDefault() ? a - b : Add(a, -b, mode);
}

template <typename T>
T Multiply(T a, T b, Mode mode = {}) {
  if (mode.IsDefault()) return a * b;
  return internal::Compute<T>(internal::Operation::kMultiply, a, b, 0, mode);
}

template <typename T>
T Divide(T a, T b, Mode mode = {}) {
  if (mode.IsDefault()) return a / b;
  return internal::Compute<T>(internal::Operation::kDivide, a, b, 0, mode);
}

// a * b + c, rounded once.
template <typename T>
T Fma(T a, T b, T c, Mode mode = {}) {
  if (mode.IsDefault()) return std::fma(a, b, c);
  return internal::Compute<T>(internal::Operation::kFma, a, b, c, mode);
}

template <typename T>
T Sqrt(T a, Mode mode = {}) {
  if (mode.IsDefault()) return std::sqrt(a);
  return internal::Compute<T>(internal::Operation::kSqrt, a, 0, 0, mode);
}

// Rounds to `float` or `double`. A `long double` holds every double and every
// 64-bit integer exactly, so this serves all conversions to floating point.
template <typename T>
T Round(long double exact, Rounding rounding);

template <typename T>
T RoundToIntegral(T x, Rounding rounding) {
  switch (rounding) {
    case Rounding::kTowardZero:
      return std::trunc(x);
    case Rounding::kDown:
      return std::floor(x);
    case Rounding::kUp:
      return std::ceil(x);
    case Rounding::kNearestEven:
      break;
  }
  return std::rint(x);
}

// Rounds, then clamps to the integer type's range. NaN gives 0.
template <typename Integer>
Integer ToInteger(double x, Rounding rounding) {
  using Limits = std::numeric_limits<Integer>;
  if (std::isnan(x)) return 0;
  x = RoundToIntegral(x, rounding);
  if (x <= static_cast<double>(Limits::min())) return Limits::min();
  if (x >= static_cast<double>(Limits::max())) return Limits::max();
  return static_cast<Integer>(x);
}

// The 16-bit formats, held as their bits. NaN narrows to 0x7fff.
enum class Format16 : uint8_t { kHalf, kBfloat };
uint16_t Narrow16(long double exact, Format16 format, Rounding rounding);
float Widen16(uint16_t bits, Format16 format);

}  // namespace omprr::sim::ieee

#endif  // OMPRR_SIM_CORE_IEEE_H_
