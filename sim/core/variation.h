#ifndef OMPRR_SIM_CORE_VARIATION_H_
#define OMPRR_SIM_CORE_VARIATION_H_

#include <cstdint>
#include <functional>
#include <set>
#include <string>
#include <string_view>

// Other results that a card is free to give for an approximate instruction.
// Running a kernel with them shows whether its output depends on that freedom.
namespace omprr::sim {

// Which way an instruction's results move from the usual ones.
enum class Direction : int8_t {
  kTowardZero = -1,
  kNone = 0,
  kAwayFromZero = 1
};

// Which instructions vary in a launch. By default, none does.
class Variation {
 public:
  Variation() = default;
  // `instructions` has commas between the names, and "*" stands for all.
  Variation(std::string_view instructions, bool away_from_zero);

  bool empty() const { return instructions_.empty(); }
  Direction DirectionOf(std::string_view instruction) const;

 private:
  std::set<std::string, std::less<>> instructions_;
  Direction direction_ = Direction::kNone;
};

// The distance between neighbouring values of type T around `x`.
template <typename T>
double UnitInLastPlace(double x);

// The T that is furthest from `exact` in `direction`, but within `error` of it.
// It is `exact` rounded if there is no such value, or if either is not finite.
template <typename T>
T Displace(double exact, double error, Direction direction);

}  // namespace omprr::sim

#endif  // OMPRR_SIM_CORE_VARIATION_H_
