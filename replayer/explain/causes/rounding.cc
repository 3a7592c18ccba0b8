#include "replayer/explain/causes/rounding.h"

#include <algorithm>
#include <cmath>

namespace omprr {
namespace {

// A few runs understate the spread, and a maths library errs by a few ULP where
// a perturbed run errs by one.
constexpr double kMargin = 8;
constexpr double kFarBeyond = 1000;

}  // namespace

void RoundingSpread::Add(const pb::Run& perturbed) {
  ++runs_;
  for (const pb::Difference& difference : perturbed.differences()) {
    for (const pb::Difference::Error& error :
         difference.errors_by_magnitude()) {
      double& spread = errors_[difference.variable()][error.magnitude()];
      spread = std::max(spread, error.absolute());
    }
  }
}

double RoundingSpread::Excess(const pb::Difference& difference) const {
  if (difference.other_count() > 0) return HUGE_VAL;
  const auto known = errors_.find(difference.variable());
  double excess = 0;
  for (const pb::Difference::Error& error : difference.errors_by_magnitude()) {
    if (error.absolute() == 0) continue;
    if (known == errors_.end()) return HUGE_VAL;
    // The spread of large values must not excuse an error in small ones.
    double spread = 0;
    for (const auto& [magnitude, absolute] : known->second) {
      if (magnitude <= error.magnitude() + 1)
        spread = std::max(spread, absolute);
    }
    excess = std::max(excess, error.absolute() / spread);
  }
  return excess;
}

bool RoundingSpread::Covers(const pb::Difference& difference) const {
  return Excess(difference) <= kMargin;
}

bool RoundingSpread::IsNearMiss(const pb::Difference& difference) const {
  const double excess = Excess(difference);
  // So few runs may not have moved a lone value at all.
  return excess > kMargin &&
         (excess < kFarBeyond ||
          (difference.other_count() == 0 && difference.max_ulp() <= kMargin));
}

pb::Explanation::Variable RoundingSpread::Describe(
    const pb::Difference& difference) const {
  pb::Explanation::Variable variable;
  variable.set_name(difference.variable());
  variable.set_within_rounding(Covers(difference));
  if (difference.other_count() > 0 || difference.errors_by_magnitude().empty())
    return variable;
  double spread = 0;
  if (const auto known = errors_.find(difference.variable());
      known != errors_.end()) {
    for (const auto& [magnitude, absolute] : known->second)
      spread = std::max(spread, absolute);
  }
  variable.set_difference(difference.max_absolute_error());
  variable.set_spread(spread);
  if (spread > 0 && difference.scale() > 0)
    variable.set_significant_digits(std::clamp<int>(
        std::floor(std::log10(difference.scale() / spread)), 0, 16));
  return variable;
}

}  // namespace omprr
