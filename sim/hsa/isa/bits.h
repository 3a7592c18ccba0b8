#ifndef OMPRR_SIM_HSA_ISA_BITS_H_
#define OMPRR_SIM_HSA_ISA_BITS_H_

#include <bit>
#include <cstdint>
#include <type_traits>

// Bit operations that the scalar and vector units share.
namespace omprr::sim::hsa {

template <typename T>
inline constexpr int kBitsIn = 8 * sizeof(T);

constexpr int32_t SignExtend(uint32_t value, int bits) {
  return static_cast<int32_t>(value << (32 - bits)) >> (32 - bits);
}

// The searches give -1 if there is no such bit.
template <typename T>
int32_t FirstOneFromLow(T value) {
  return value == 0 ? -1 : std::countr_zero(value);
}

template <typename T>
int32_t FirstOneFromHigh(T value) {
  return value == 0 ? -1 : std::countl_zero(value);
}

template <typename T>
int32_t FirstUnlikeSign(T value) {
  return FirstOneFromHigh<std::make_unsigned_t<T>>(value < 0 ? ~value : value);
}

// A signed type extends the sign of the field.
template <typename T>
T ExtractField(T value, uint32_t offset, uint32_t width) {
  if (width == 0) return 0;
  value >>= offset;
  if (width >= kBitsIn<T>) return value;
  const int spare = kBitsIn<T> - width;
  return static_cast<T>(value << spare) >> spare;
}

template <typename T>
T FieldMask(uint32_t width, uint32_t offset) {
  return ((T{1} << width % kBitsIn<T>)-1) << offset % kBitsIn<T>;
}

}  // namespace omprr::sim::hsa

#endif  // OMPRR_SIM_HSA_ISA_BITS_H_
