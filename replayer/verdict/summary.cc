#include "replayer/verdict/summary.h"

#include <algorithm>
#include <cfloat>
#include <cmath>

#include "base/bytes.h"
#include "replayer/verdict/difference.h"

namespace omprr {
namespace {

bool HaveSameCounts(const pb::Summary& a, const pb::Summary& b) {
  return a.count() == b.count() && a.nans() == b.nans() &&
         a.infinities() == b.infinities();
}

bool HasFinite(const pb::Summary& summary) {
  return summary.least() <= summary.greatest();
}

double Larger(double a, double b) { return std::max(std::abs(a), std::abs(b)); }

bool IsWithin(double a, double b, size_t width, const Tolerance& tolerance) {
  const float short_a = a;
  const float short_b = b;
  const std::optional<uint64_t> ulp =
      width == sizeof(float) ? UlpDistance(AsBytes(short_a), AsBytes(short_b))
                             : UlpDistance(AsBytes(a), AsBytes(b));
  return (tolerance.ulp && ulp && *ulp <= *tolerance.ulp) ||
         (tolerance.absolute && std::abs(a - b) <= *tolerance.absolute) ||
         (tolerance.relative &&
          std::abs(a - b) <= *tolerance.relative * Larger(a, b));
}

// How many additions the recorder's sums pass a value through, at most.
double DepthOfSum(uint64_t count) {
  return std::min<double>(count, 2100 + count / 8192.0);
}

}  // namespace

bool MayBeWithin(const pb::Summary& a, const pb::Summary& b, size_t width,
                 const Tolerance& tolerance) {
  const bool has_limit =
      tolerance.ulp || tolerance.absolute || tolerance.relative;
  const bool may_be_nan_bits = tolerance.nans_equal && a.nans() > 0;
  if (!HaveSameCounts(a, b)) return false;
  if (!HasFinite(a) || !HasFinite(b)) return may_be_nan_bits;
  if (!has_limit && !may_be_nan_bits) return false;
  if (a.count() == 1) return IsWithin(a.least(), b.least(), width, tolerance);

  // Each value may have moved by `absolute`, or by `relative` times itself.
  const bool is_float = width == sizeof(float);
  const double of_larger = std::max(
      tolerance.relative.value_or(0),
      tolerance.ulp.value_or(0) * (is_float ? FLT_EPSILON : DBL_EPSILON));
  if (of_larger >= 1) return true;
  const double relative = of_larger / (1 - of_larger) * (1 + 4 * DBL_EPSILON);
  const double absolute =
      tolerance.absolute.value_or(0) + 2 * (is_float ? FLT_MIN : DBL_MIN);
  const auto is_near = [&](double x, double y) {
    return std::abs(x - y) <= std::max(absolute, relative * Larger(x, y));
  };
  if (!is_near(a.least(), b.least()) || !is_near(a.greatest(), b.greatest()))
    return false;
  const double magnitude = Larger(a.sum_of_magnitudes(), b.sum_of_magnitudes());
  // Sums that overflow say nothing.
  if (!std::isfinite(magnitude)) return true;
  const double room =
      a.count() * absolute +
      (relative + DepthOfSum(a.count()) * DBL_EPSILON) * magnitude;
  return std::abs(a.sum_of_magnitudes() - b.sum_of_magnitudes()) <= room &&
         std::abs(a.scrambled_sum() - b.scrambled_sum()) <= room;
}

double Distance(const pb::Summary& a, const pb::Summary& b) {
  if (!HaveSameCounts(a, b)) return 1;
  const double magnitude = Larger(a.sum_of_magnitudes(), b.sum_of_magnitudes());
  const double scale =
      Larger(Larger(a.least(), a.greatest()), Larger(b.least(), b.greatest()));
  double distance = 0;
  // fmax passes over the NaNs that zeros and overflow give.
  for (const double part :
       {(a.least() - b.least()) / scale, (a.greatest() - b.greatest()) / scale,
        (a.sum_of_magnitudes() - b.sum_of_magnitudes()) / magnitude,
        (a.scrambled_sum() - b.scrambled_sum()) / magnitude}) {
    distance = std::fmax(distance, std::abs(part));
  }
  return std::min(distance, 1.0);
}

}  // namespace omprr
