#include "sim/core/variation.h"

#include <gtest/gtest.h>

#include <cfloat>
#include <cmath>

namespace omprr::sim {
namespace {

using enum Direction;

TEST(VariationTest, MovesOnlyTheNamedInstructions) {
  EXPECT_EQ(Variation().DirectionOf("a"), kNone);
  EXPECT_EQ(Variation("", true).DirectionOf(""), kNone);
  EXPECT_EQ(Variation("*", false).DirectionOf("a"), kTowardZero);
  const Variation two("a.b,c+d", true);
  EXPECT_EQ(two.DirectionOf("a.b"), kAwayFromZero);
  EXPECT_EQ(two.DirectionOf("c+d"), kAwayFromZero);
  EXPECT_EQ(two.DirectionOf("a"), kNone);
}

TEST(VariationTest, UnitInLastPlace) {
  EXPECT_EQ(UnitInLastPlace<float>(-1.9), 0x1p-23);
  EXPECT_EQ(UnitInLastPlace<float>(0x1p-140), 0x1p-149);
  EXPECT_EQ(UnitInLastPlace<double>(2), 0x1p-51);
}

TEST(VariationTest, GoesAsFarAsTheErrorAllowsAndNoFurther) {
  const double exact = -0x1.8000008p0;  // A quarter of a unit beyond a float.
  EXPECT_EQ(Displace<float>(exact, 0x1p-23, kNone), -1.5f);
  EXPECT_EQ(Displace<float>(exact, 0x1p-23, kAwayFromZero), -0x1.800002p0f);
  EXPECT_EQ(Displace<float>(exact, 0x1p-23, kTowardZero), -1.5f);
  EXPECT_EQ(Displace<float>(exact, 0x1p-22, kTowardZero), -0x1.7ffffep0f);
  EXPECT_EQ(Displace<float>(exact, 0x1p-40, kAwayFromZero), -1.5f);
  EXPECT_EQ(Displace<double>(3, 0x1p-20, kTowardZero), 3 - 0x1p-20);
}

TEST(VariationTest, NeitherMakesNorMovesASpecialValue) {
  EXPECT_EQ(Displace<float>(1e60, 1e60, kTowardZero), INFINITY);
  EXPECT_EQ(Displace<float>(FLT_MAX, 1e35, kAwayFromZero), FLT_MAX);
  EXPECT_TRUE(std::isnan(Displace<float>(NAN, 1, kAwayFromZero)));
  EXPECT_TRUE(std::signbit(Displace<float>(-0.0, 0, kTowardZero)));
}

}  // namespace
}  // namespace omprr::sim
