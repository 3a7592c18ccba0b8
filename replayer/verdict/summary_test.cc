#include "replayer/verdict/summary.h"

#include <cmath>
#include <random>
#include <vector>

#include "base/vector/loops.h"
#include "gtest/gtest.h"

namespace omprr {
namespace {

using Values = std::vector<double>;

pb::Summary SummaryOf(const Values& values) {
  const VectorLoops::Summary found =
      Loops().summarise_doubles(reinterpret_cast<const char*>(values.data()),
                                values.size() * sizeof(double));
  pb::Summary summary;
  summary.set_count(values.size());
  summary.set_nans(found.nans);
  summary.set_infinities(found.infinities);
  summary.set_least(found.least);
  summary.set_greatest(found.greatest);
  summary.set_sum_of_magnitudes(found.sum_of_magnitudes);
  summary.set_scrambled_sum(found.scrambled_sum);
  return summary;
}

bool Passes(const Values& a, const Values& b, const Tolerance& tolerance) {
  return MayBeWithin(SummaryOf(a), SummaryOf(b), sizeof(double), tolerance);
}

Values Field(size_t size, std::mt19937_64& random) {
  Values values(size);
  for (double& value : values) value = std::normal_distribution(0.5)(random);
  return values;
}

TEST(SummaryTest, NeverBlamesValuesThatAreWithinTheTolerance) {
  std::mt19937_64 random(1);
  for (int round = 0; round < 300; ++round) {
    const Values a = Field(1 + random() % (round % 2 == 0 ? 4 : 3000), random);
    Values by_ulp = a;
    Values by_relative = a;
    Values by_absolute = a;
    for (size_t i = 0; i < a.size(); ++i) {
      // All in one direction is the worst case for a sum.
      const double sign = round % 3 == 0 || random() % 2 == 0 ? 1 : -1;
      by_ulp[i] = std::nextafter(a[i], sign * INFINITY);
      by_relative[i] *= 1 + sign * 0.999e-3;
      by_absolute[i] += sign * 0.999e-6;
    }
    ASSERT_TRUE(Passes(a, by_ulp, {.ulp = 1})) << round;
    ASSERT_TRUE(Passes(a, by_relative, {.relative = 1e-3})) << round;
    ASSERT_TRUE(Passes(a, by_absolute, {.absolute = 1e-6})) << round;
  }
}

TEST(SummaryTest, TellsAJumpFromDrift) {
  std::mt19937_64 random(2);
  const Values a = Field(8000, random);
  const Tolerance tolerance = {.relative = 1e-12};
  Values one_value = a;
  one_value[4000] += 1e-6;
  EXPECT_FALSE(Passes(a, one_value, tolerance));
  Values all_values = a;
  for (double& value : all_values) value *= 1 + 1e-11;
  EXPECT_FALSE(Passes(a, all_values, tolerance));
  Values shifted = a;
  std::ranges::rotate(shifted, shifted.begin() + 1);
  EXPECT_FALSE(Passes(a, shifted, tolerance));
  EXPECT_NEAR(Distance(SummaryOf(a), SummaryOf(all_values)), 1e-11, 1e-13);
}

TEST(SummaryTest, JudgesOneNumberExactly) {
  EXPECT_TRUE(Passes({1.5}, {1.5 + 0x3p-52}, {.ulp = 3}));
  EXPECT_FALSE(Passes({1.5}, {1.5 + 0x4p-52}, {.ulp = 3}));
}

TEST(SummaryTest, AllowsNothingWithoutALimit) {
  EXPECT_FALSE(Passes({0.0, 1}, {-0.0, 1}, {}));
  EXPECT_FALSE(Passes({0.0, 1}, {-0.0, 1}, {.nans_equal = true}));
  EXPECT_TRUE(Passes({NAN, 1}, {-NAN, 1}, {.nans_equal = true}));
  EXPECT_FALSE(Passes({NAN, 1}, {-NAN, 2}, {.nans_equal = true}));
}

TEST(SummaryTest, NoToleranceReachesANanOrAnotherLength) {
  const Tolerance wide = {.relative = 10, .nans_equal = true};
  EXPECT_FALSE(Passes({1, 2}, {1, NAN}, wide));
  EXPECT_FALSE(Passes({1, 2}, {1, INFINITY}, wide));
  EXPECT_FALSE(Passes({INFINITY}, {-INFINITY}, wide));
  EXPECT_FALSE(Passes({1, 2}, {1, 2, 0}, wide));
}

}  // namespace
}  // namespace omprr
