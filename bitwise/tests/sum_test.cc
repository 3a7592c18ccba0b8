#include <mpfr.h>

#include <algorithm>
#include <bit>
#include <cfloat>
#include <cmath>
#include <random>
#include <vector>

#include "bitwise/include/omprr_sum.h"
#include "gmock/gmock.h"

namespace {

using Terms = std::vector<double>;

omprr_sum SumOf(const Terms& terms) {
  omprr_sum sum = {0};
  for (const double term : terms) omprr_sum_add(&sum, term);
  return sum;
}

double ValueOf(const Terms& terms) {
  const omprr_sum sum = SumOf(terms);
  return omprr_sum_value(&sum);
}

double Exact(const Terms& terms) {
  mpfr_t sum;
  mpfr_init2(sum, 2200);
  mpfr_set_zero(sum, 1);
  for (const double term : terms) mpfr_add_d(sum, sum, term, MPFR_RNDN);
  const double rounded = mpfr_get_d(sum, MPFR_RNDN);
  mpfr_clear(sum);
  return rounded;
}

// Their exponents span `spread`, anywhere in the range of doubles.
Terms RandomTerms(int spread, std::mt19937_64& random) {
  const int lowest = -1080 + random() % (2104 - spread);
  Terms terms(1 + random() % 40);
  for (double& term : terms) {
    term = std::ldexp(std::uniform_real_distribution(1.0, 2.0)(random),
                      lowest + random() % (spread + 1));
    if (random() % 2 == 0) term = -term;
  }
  return terms;
}

TEST(SumTest, IsCorrectlyRoundedWithin100BitsOfItsLargestTerm) {
  std::mt19937_64 random(1);
  for (int round = 0; round < 20'000; ++round) {
    Terms terms = RandomTerms(100 - 52, random);
    if (round % 2 == 0) terms.push_back(-terms[0]);
    ASSERT_EQ(ValueOf(terms), Exact(terms)) << round;
  }
}

TEST(SumTest, LosesOnlyWhatLiesFurtherBelow) {
  std::mt19937_64 random(2);
  for (int round = 0; round < 5'000; ++round) {
    Terms terms = RandomTerms(200, random);
    const double largest =
        std::ranges::max(terms, {}, [](double x) { return std::abs(x); });
    terms.push_back(-largest);
    const double exact = Exact(terms);
    if (std::isinf(exact)) continue;
    ASSERT_NEAR(ValueOf(terms), exact,
                std::abs(largest) * 0x1p-100 * terms.size() +
                    std::abs(exact) * DBL_EPSILON)
        << round;
  }
}

TEST(SumTest, ItsBytesDependOnNoOrderOrGrouping) {
  std::mt19937_64 random(3);
  for (int round = 0; round < 5'000; ++round) {
    Terms terms = RandomTerms(round % 2 == 0 ? 150 : 2000, random);
    terms.push_back(-terms[0]);
    const omprr_sum expected = SumOf(terms);
    std::ranges::shuffle(terms, random);
    omprr_sum parts[2] = {};
    for (const double term : terms)
      omprr_sum_atomic_add(&parts[random() % 2], term);
    omprr_sum_merge(&parts[0], &parts[1]);
    ASSERT_THAT(parts[0].words, testing::ElementsAreArray(expected.words))
        << round;
  }
}

TEST(SumTest, RoundsATieToEvenUnlessAnythingFollows) {
  EXPECT_EQ(ValueOf({1, 0x1p-53}), 1);
  EXPECT_EQ(ValueOf({1, 0x1p-53, 0x1p-100}), 1 + DBL_EPSILON);
  EXPECT_EQ(ValueOf({-1, -0x1p-53, -0x1p-100}), -1 - DBL_EPSILON);
}

TEST(SumTest, OverflowsOnlyIfTheTotalDoes) {
  EXPECT_EQ(ValueOf({DBL_MAX, DBL_MAX, -DBL_MAX}), DBL_MAX);
  EXPECT_EQ(ValueOf({DBL_MAX, DBL_MAX}), INFINITY);
  EXPECT_EQ(ValueOf({-DBL_MAX, -DBL_MAX}), -INFINITY);
  EXPECT_EQ(ValueOf({DBL_TRUE_MIN, DBL_TRUE_MIN}), 2 * DBL_TRUE_MIN);
}

TEST(SumTest, HasOneZeroAndOneNan) {
  const auto bits = [](const Terms& terms) {
    return std::bit_cast<uint64_t>(ValueOf(terms));
  };
  EXPECT_EQ(bits({}), 0);
  EXPECT_EQ(bits({-0.0}), 0);
  EXPECT_EQ(bits({-1, 1}), 0);
  EXPECT_EQ(ValueOf({-INFINITY, 1}), -INFINITY);
  EXPECT_EQ(bits({1, -NAN}), 0x7ff8'0000'0000'0000);
  EXPECT_EQ(bits({INFINITY, -INFINITY}), 0x7ff8'0000'0000'0000);
}

TEST(SumTest, HoldsItsMostTermsAndRefusesMore) {
  // Every digit of it is as large as a digit can be.
  const double term = -(0x1p53 - 1) * 0x1p6;
  omprr_sum sum = SumOf({term});
  for (int doubling = 0; doubling < 36; ++doubling) omprr_sum_merge(&sum, &sum);
  EXPECT_EQ(omprr_sum_value(&sum), term * 0x1p36);
  omprr_sum_add(&sum, term);
  EXPECT_TRUE(std::isnan(omprr_sum_value(&sum)));
}

}  // namespace
