#include "sim/core/ieee.h"

#include <gtest/gtest.h>

namespace omprr::sim::ieee {
namespace {

using enum Rounding;

TEST(IeeeTest, EachRoundingModeGivesItsNeighbour) {
  EXPECT_EQ(Divide(1.0f, 3.0f), 0x1.555556p-2f);
  EXPECT_EQ(Divide(1.0f, 3.0f, {kTowardZero}), 0x1.555554p-2f);
  EXPECT_EQ(Divide(-1.0f, 3.0f, {kDown}), -0x1.555556p-2f);
  EXPECT_EQ(Divide(-1.0f, 3.0f, {kUp}), -0x1.555554p-2f);
  EXPECT_EQ(Add(1.0, 0x1p-200, {kUp}), 1 + 0x1p-52);
  EXPECT_EQ(Subtract(1.0, 0x1p-200, {kDown}), 1 - 0x1p-53);
  EXPECT_EQ(Sqrt(2.0, {kUp}), 0x1.6a09e667f3bcdp0);
  EXPECT_EQ(Sqrt(2.0, {kDown}), 0x1.6a09e667f3bccp0);
  EXPECT_EQ(Multiply(0x1p127f, 2.0f, {kTowardZero}), 0x1.fffffep127f);
  EXPECT_TRUE(std::signbit(Subtract(1.0, 1.0, {kDown})));
  EXPECT_EQ(std::fegetround(), FE_TONEAREST);
}

TEST(IeeeTest, FmaRoundsOnce) {
  const float x = 1 + 0x1p-23f;
  EXPECT_EQ(Fma(x, x, -(1 + 0x1p-22f)), 0x1p-46f);
  EXPECT_EQ(Fma(x, x, 0.0f, {kUp}), 1 + 0x1.8p-22f);
}

TEST(IeeeTest, InputsAndResultsFlushSeparately) {
  EXPECT_EQ(Multiply(0x1p-130f, 0x1p20f, {.flush_result = true}), 0x1p-110f);
  EXPECT_EQ(Multiply(0x1p-130f, 0x1p20f, {.flush_inputs = true}), 0);
  EXPECT_EQ(Multiply(0x1p-120f, 0x1p-10f, {.flush_inputs = true}), 0x1p-130f);
  const float flushed = Multiply(-0x1p-120f, 0x1p-10f, {.flush_result = true});
  EXPECT_TRUE(flushed == 0 && std::signbit(flushed));
}

TEST(IeeeTest, ConversionsRoundAndClamp) {
  EXPECT_EQ(Round<float>(UINT64_MAX, kTowardZero), 0x1.fffffep63f);
  EXPECT_EQ(Round<double>((int64_t{1} << 53) + 1, kUp), 0x1p53 + 2);
  EXPECT_EQ(ToInteger<int32_t>(2.5, kNearestEven), 2);
  EXPECT_EQ(ToInteger<int32_t>(-2.5, kDown), -3);
  EXPECT_EQ(ToInteger<int64_t>(0x1p63, kTowardZero), INT64_MAX);
  EXPECT_EQ(ToInteger<uint32_t>(-1, kTowardZero), 0);
}

TEST(IeeeTest, SixteenBitFormatsRoundAtTheirEdges) {
  EXPECT_EQ(Narrow16(1 + 0x1p-11, Format16::kHalf, kNearestEven), 0x3c00);
  EXPECT_EQ(Narrow16(1 + 0x1p-11, Format16::kHalf, kUp), 0x3c01);
  EXPECT_EQ(Narrow16(65520, Format16::kHalf, kNearestEven), 0x7c00);
  EXPECT_EQ(Narrow16(-1e9, Format16::kHalf, kUp), 0xfbff);
  EXPECT_EQ(Narrow16(0x1p-25, Format16::kHalf, kNearestEven), 0);
  EXPECT_EQ(Narrow16(0x1.8p-25, Format16::kHalf, kNearestEven), 1);
  EXPECT_EQ(Narrow16(3.140625, Format16::kBfloat, kNearestEven), 0x4049);
}

TEST(IeeeTest, EverySixteenBitNumberSurvivesARoundTrip) {
  for (const Format16 format : {Format16::kHalf, Format16::kBfloat}) {
    for (int bits = 0; bits <= 0xffff; ++bits) {
      const float wide = Widen16(bits, format);
      ASSERT_EQ(Narrow16(wide, format, kDown),
                std::isnan(wide) ? 0x7fff : bits);
    }
  }
}

TEST(IeeeTest, HostsRoundingModeIsSetAsideAndRestored) {
  std::fesetround(FE_UPWARD);
  {
    const DefaultEnvironment environment;
    EXPECT_EQ(std::fegetround(), FE_TONEAREST);
  }
  EXPECT_EQ(std::fegetround(), FE_UPWARD);
  std::fesetround(FE_TONEAREST);
}

}  // namespace
}  // namespace omprr::sim::ieee
