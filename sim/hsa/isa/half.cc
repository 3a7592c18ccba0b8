#include "sim/hsa/isa/half.h"

#include <bit>
#include <cfenv>
#include <cmath>

#include "sim/core/ieee.h"

namespace omprr::sim::hsa {
namespace {

constexpr int kExtraFractionBits = 13;  // That a float has.

ieee::Rounding CurrentRounding() {
  switch (std::fegetround()) {
    case FE_UPWARD:
      return ieee::Rounding::kUp;
    case FE_DOWNWARD:
      return ieee::Rounding::kDown;
    case FE_TOWARDZERO:
      return ieee::Rounding::kTowardZero;
    default:
      return ieee::Rounding::kNearestEven;
  }
}

Half Narrow(long double exact, ieee::Rounding rounding) {
  if (!std::isnan(exact)) {
    return {ieee::Narrow16(exact, ieee::Format16::kHalf, rounding)};
  }
  const auto nan = std::bit_cast<uint32_t>(static_cast<float>(exact));
  return {static_cast<uint16_t>((nan >> 16 & 0x8000) | 0x7e00 |
                                (nan >> kExtraFractionBits & 0x3ff))};
}

}  // namespace

Half Half::Round(long double exact) { return Narrow(exact, CurrentRounding()); }

Half Half::RoundTowardZero(float value) {
  return Narrow(value, ieee::Rounding::kTowardZero);
}

float Half::ToFloat() const {
  if ((bits & 0x7fff) <= 0x7c00) {
    return ieee::Widen16(bits, ieee::Format16::kHalf);
  }
  return std::bit_cast<float>((bits & 0x8000u) << 16 | 0x7f800000 |
                              (bits & 0x3ffu) << kExtraFractionBits);
}

}  // namespace omprr::sim::hsa
