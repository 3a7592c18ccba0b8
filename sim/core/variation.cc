#include "sim/core/variation.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>

#include "absl/strings/str_split.h"

namespace omprr::sim {

Variation::Variation(std::string_view instructions, bool away_from_zero)
    : direction_(away_from_zero ? Direction::kAwayFromZero
                                : Direction::kTowardZero) {
  for (const std::string_view name :
       absl::StrSplit(instructions, ',', absl::SkipEmpty())) {
    instructions_.emplace(name);
  }
}

Direction Variation::DirectionOf(std::string_view instruction) const {
  return instructions_.contains("*") || instructions_.contains(instruction)
             ? direction_
             : Direction::kNone;
}

template <typename T>
double UnitInLastPlace(double x) {
  using Limits = std::numeric_limits<T>;
  constexpr uint64_t kExponentField = uint64_t{0x7ff} << 52;
  const auto power_of_two =
      std::bit_cast<double>(std::bit_cast<uint64_t>(x) & kExponentField);
  return std::max<double>(power_of_two * Limits::epsilon(),
                          Limits::denorm_min());
}

template <typename T>
T Displace(double exact, double error, Direction direction) {
  const T usual = static_cast<T>(exact);
  if (direction == Direction::kNone || !std::isfinite(usual)) return usual;
  const double limit =
      exact + static_cast<int>(direction) * std::copysign(error, exact);
  T moved = static_cast<T>(limit);
  if (std::fabs(moved - exact) > error) moved = std::nextafter(moved, usual);
  return moved == usual || !std::isfinite(moved) ? usual : moved;
}

template double UnitInLastPlace<float>(double);
template double UnitInLastPlace<double>(double);
template float Displace(double, double, Direction);
template double Displace(double, double, Direction);

}  // namespace omprr::sim
