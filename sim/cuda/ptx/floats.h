#ifndef OMPRR_SIM_CUDA_PTX_FLOATS_H_
#define OMPRR_SIM_CUDA_PTX_FLOATS_H_

#include <bit>
#include <cmath>
#include <cstdint>
#include <limits>
#include <type_traits>

#include "sim/core/ieee.h"
#include "sim/cuda/ptx/code.h"
#include "sim/cuda/ptx/decoder.h"

// PTX's rules for floating-point operands and results.
namespace omprr::sim::ptx {

// Every single-precision NaN result has these bits. A double keeps its payload.
inline float Canonical(float x) {
  return std::isnan(x) ? std::bit_cast<float>(0x7fffffff) : x;
}
inline double Canonical(double x) { return x; }

inline double Quiet(double nan) {
  return std::bit_cast<double>(std::bit_cast<uint64_t>(nan) | uint64_t{1}
                                                                  << 51);
}

// In double precision, a NaN operand becomes the result. The operands come in
// the order in which a card prefers them.
template <typename T, typename... Others>
T WithNanOf(T result, T first, Others... others) {
  if (!std::isnan(result)) [[likely]]
    return result;
  if constexpr (std::is_same_v<T, double>) {
    for (const double operand : {first, others...})
      if (std::isnan(operand)) return Quiet(operand);
  }
  return Canonical(result);
}

// Under .ftz a card rounds as if exponents had no limit, and then flushes. That
// matters only where rounding among the subnormals gave the least normal
// number. `compute` gives the rounded result times its argument.
template <typename T, typename Compute>
T FlushedAfterRounding(const Modifiers& modifiers, Compute compute) {
  constexpr T kLeast = std::numeric_limits<T>::min();
  const T result = compute(T{1});
  return modifiers.mode.flush_result && std::fabs(result) == kLeast &&
                 std::fabs(compute(T{2})) < 2 * kLeast
             ? result * 0
             : result;
}

template <typename T>
T Input(const Modifiers& modifiers, T x) {
  return modifiers.mode.flush_inputs ? ieee::FlushSubnormal(x) : x;
}

template <typename T>
T Output(const Modifiers& modifiers, T x) {
  if (modifiers.mode.flush_result) x = ieee::FlushSubnormal(x);
  if (modifiers.saturate) return x > 1 ? 1 : x > 0 ? x : 0;
  return Canonical(x);
}

inline ieee::Format16 FormatOf(Type type) {
  return type.kind == Type::kBfloat ? ieee::Format16::kBfloat
                                    : ieee::Format16::kHalf;
}

// The value of any scalar floating-point type, exactly.
double ReadFloat(uint64_t bits, Type type, bool flush);

// Rounds to a 16-bit type, then applies .ftz and .sat.
uint16_t WriteHalf(long double exact, const Modifiers& modifiers);

// What `fma` gives for these bits, in any floating-point type.
uint64_t FusedMultiplyAdd(const Modifiers& modifiers, uint64_t a, uint64_t b,
                          uint64_t c);

// Consumes .ftz, .sat and a rounding such as .rn. Returns whether there was a
// rounding.
bool TakeFloatModifiers(Decoder& decoder);

}  // namespace omprr::sim::ptx

#endif  // OMPRR_SIM_CUDA_PTX_FLOATS_H_
