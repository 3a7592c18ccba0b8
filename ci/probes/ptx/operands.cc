#include "ci/probes/ptx/operands.h"

#include <algorithm>
#include <array>

namespace omprr::ptx_probe {
namespace {

constexpr int kCorners = 32;
constexpr int kPairs = kCorners * kCorners;
// Triples take only the first corners.
constexpr int kFew = 12;
constexpr int kTriples = kFew * kFew * kFew;

using Corners = std::array<uint64_t, kCorners>;

// Recorded results depend on these bits, so no library's generator will do.
uint64_t Noise(uint64_t seed) {
  for (int round = 0; round < 3; ++round) {
    seed = (seed + 1) * 0x9e3779b97f4a7c15;
    seed ^= seed >> 29;
  }
  return seed;
}

// Which corner a case takes, or -1.
int CornerOf(int position, int index) {
  if (index < kPairs) {
    const int choices[] = {index / kCorners, index % kCorners,
                           static_cast<int>(Noise(index) % kCorners)};
    return choices[position];
  }
  index -= kPairs;
  if (index >= kTriples) return -1;
  const int choices[] = {index / (kFew * kFew), index / kFew % kFew,
                         index % kFew};
  return choices[position];
}

uint64_t FloatOperand(int exponent_bits, int fraction_bits, int position,
                      int index) {
  const uint64_t unit = uint64_t{1} << fraction_bits;
  const int bias = (1 << (exponent_bits - 1)) - 1;
  const uint64_t minus = unit << exponent_bits;
  const uint64_t infinity = minus - unit;
  const uint64_t quiet = infinity + unit / 2;
  const auto power = [&](int exponent) {
    return std::clamp(bias + exponent, 0, 2 * bias) * unit;
  };
  const uint64_t one = power(0);
  // The least normal number, or in a double what rounds to it as a float.
  const uint64_t least = std::max(power(-126) - (unit >> 24), unit);
  // clang-format off
  const Corners corners = {
      0, minus, one, minus + one, infinity, minus + infinity,
      quiet + 1, minus + quiet + 2, infinity + 3, 1, infinity - 1, unit,
      minus + infinity + unit / 4, minus + 1, unit - 1, minus + least,
      minus + infinity - 1, one - 1, one + 1, power(-1), minus + power(-1),
      one + unit / 2, power(1) + unit / 4, power(31), minus + power(31),
      power(32), power(63), power(64), power(-126) - 1, power(-24),
      power(16) - 1, power(127)};
  // clang-format on
  if (const int corner = CornerOf(position, index); corner >= 0)
    return corners[corner] & (2 * minus - 1);
  const uint64_t noise = Noise(3 * index + position);
  if (index % 4 == 0) return noise & (2 * minus - 1);
  // Near each other, where sums cancel, or where results are subnormal.
  const int centres[] = {0, 0, position == 1 ? 0 : -bias, 8};
  return power(centres[index % 4] + static_cast<int>(Noise(noise) % 16) - 8) |
         (noise & (minus + unit - 1));
}

uint64_t IntegerOperand(int position, int index) {
  // clang-format off
  constexpr Corners kValues = {
      0, 1, ~0ull, 2, 0x8000, 0x7fff, 0x8000'0000, 0x7fff'ffff, 1ull << 63,
      ~0ull >> 1, 0xffff'ffff, 3, ~1ull, 0x7f, 0x80, 0xff, 0x100, 0xffff,
      0x1'0000, 0x80'0000, 0xff'ffff, 0x100'0001, 0x100'0003, 1ull << 32,
      (1ull << 53) + 1, (1ull << 53) + 3, ~0x7full, ~0x7fffull,
      ~0x7fff'ffffull, 0x0123'4567'89ab'cdef, 0xaaaa'aaaa'aaaa'aaaa, 7};
  // clang-format on
  if (const int corner = CornerOf(position, index); corner >= 0)
    return kValues[corner];
  const uint64_t noise = Noise(3 * index + position);
  return static_cast<int64_t>(noise) >> (index % 2 * Noise(noise) % 64);
}

uint64_t CountOperand(int position, int index) {
  constexpr Corners kValues = {
      0,   1,   31,  32,  33,       63,          64,          65,
      8,   16,  255, 256, 2,        3,           4,           7,
      15,  17,  24,  30,  40,       48,          62,          127,
      128, 257, 260, 288, 0x1'0001, 0x7fff'ffff, 0x8000'0000, 0xffff'ffff};
  const int corner = CornerOf(position, index);
  return corner >= 0 ? kValues[corner] : Noise(3 * index + position) % 70;
}

}  // namespace

uint64_t OperandOf(std::string_view type, int position, int index) {
  if (type.ends_with("x2")) {
    type.remove_suffix(2);
    return OperandOf(type, position, kCases - 1 - index) << 16 |
           OperandOf(type, position, index);
  }
  if (type == "f64") return FloatOperand(11, 52, position, index);
  if (type == "f32") return FloatOperand(8, 23, position, index);
  if (type == "f16") return FloatOperand(5, 10, position, index);
  if (type == "bf16") return FloatOperand(8, 7, position, index);
  if (type == "count") return CountOperand(position, index);
  return IntegerOperand(position, index);
}

}  // namespace omprr::ptx_probe
