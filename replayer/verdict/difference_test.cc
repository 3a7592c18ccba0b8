#include "replayer/verdict/difference.h"

#include <cmath>
#include <limits>

#include "base/bytes.h"
#include "gmock/gmock.h"

namespace omprr {
namespace {

TEST(UlpDistanceTest, CountsRepresentableValues) {
  const auto distance = [](auto a, auto b) {
    return UlpDistance(AsBytes(a), AsBytes(b));
  };
  constexpr float kTiny = std::numeric_limits<float>::denorm_min();
  EXPECT_EQ(distance(1.0, std::nextafter(1.0, 0.0)), 1);
  EXPECT_EQ(distance(1.0f, 2.0f), 1 << 23);
  EXPECT_EQ(distance(-kTiny, kTiny), 2);
  EXPECT_EQ(distance(0.0, -0.0), 0);
  EXPECT_EQ(distance(1.0, std::nan("")), std::nullopt);
}

TEST(DifferenceFinderTest, TheSignOfZeroIsADifference) {
  const Type type = {.kind = Type::Kind::kFloat, .name = "double", .size = 8};
  DifferenceFinder finder("x", {&type, /*origin=*/-80}, 16);
  finder.Compare(0, AsBytes(1.0), AsBytes(1.0));
  EXPECT_FALSE(finder.result().has_value());
  finder.Compare(8, AsBytes(0.0), AsBytes(-0.0));
  EXPECT_EQ(finder.result()->first_index(), 11);
  EXPECT_EQ(finder.result()->replayed(), "-0 (0x8000000000000000)");
}

pb::Difference Between(float recorded, float replayed,
                       const Tolerance& tolerance = {}) {
  const Type type = {.kind = Type::Kind::kFloat, .name = "float", .size = 4};
  DifferenceFinder finder("x", {&type}, 4, tolerance);
  finder.Compare(0, AsBytes(recorded), AsBytes(replayed));
  return *finder.result();
}

TEST(DifferenceFinderTest, NamesTheKind) {
  EXPECT_EQ(Between(NAN, -NAN).kind(), pb::Difference::NAN_BITS);
  EXPECT_EQ(Between(0.0f, -0.0f).kind(), pb::Difference::SIGN_OF_ZERO);
  EXPECT_EQ(Between(1e-40f, 0).kind(), pb::Difference::FLUSHED_SUBNORMAL);
  EXPECT_EQ(Between(1, 1.0000002f).kind(), pb::Difference::ROUNDING);
  EXPECT_EQ(Between(1e-30f, 0).kind(), pb::Difference::GROSS);
  EXPECT_TRUE(Between(1, NAN).has_first_non_finite_index());
}

TEST(DifferenceFinderTest, AppliesEachToleranceUpToItsEdge) {
  const auto passes = [](float a, float b, const Tolerance& t) {
    return Between(a, b, t).beyond_tolerance() == 0;
  };
  EXPECT_TRUE(passes(1, 1.0000002f, {.ulp = 2}));
  EXPECT_FALSE(passes(1, 1.0000002f, {.ulp = 1}));
  EXPECT_TRUE(passes(3, 4, {.absolute = 1}));
  EXPECT_TRUE(passes(3, 4, {.absolute = 0.5, .relative = 0.25}));
  EXPECT_FALSE(passes(3, 4, {.absolute = 0.5, .relative = 0.24}));
  EXPECT_TRUE(passes(NAN, -NAN, {.nans_equal = true}));
  EXPECT_FALSE(passes(1, NAN, {.ulp = UINT64_MAX, .nans_equal = true}));
  EXPECT_FALSE(passes(std::numeric_limits<float>::max(), INFINITY,
                      {.ulp = 1, .relative = 1}));
}

TEST(DifferenceFinderTest, FindsTheWorstValueAndWhereTheyLie) {
  const Type type = {.kind = Type::Kind::kFloat, .name = "float", .size = 4};
  const float recorded[] = {1, 1, 1, 1};
  const float replayed[] = {1.0000001f, 1, 1.0000005f, 1.0000001f};
  DifferenceFinder finder("x", {&type}, sizeof(recorded));
  finder.Compare(0, AsBytes(recorded), AsBytes(replayed));
  const pb::Difference difference = *finder.result();
  EXPECT_EQ(difference.worst_index(), 2);
  EXPECT_THAT(difference.ulp_histogram(), testing::ElementsAre(0, 2, 0, 1));
  EXPECT_THAT(difference.position_map(), testing::ElementsAre(1, 0, 1, 1));
}

TEST(DifferenceFinderTest, CountsAValueOnceThoughItStraddlesTwoPieces) {
  const Type type = {.kind = Type::Kind::kSigned, .name = "int", .size = 4};
  DifferenceFinder finder("x", {&type}, 12);
  finder.Compare(0, "aaaaaa", "aaaaab");
  finder.Compare(6, "aaaaaa", "bbaaab");
  EXPECT_EQ(finder.result()->count(), 2);
  EXPECT_EQ(finder.result()->first_offset(), 4);
}

const Type kDouble = {.kind = Type::Kind::kFloat, .name = "double", .size = 8};

pb::Difference BetweenArrays(const Type& type, std::array<double, 4> recorded,
                             std::array<double, 4> replayed) {
  DifferenceFinder finder("x", {&type}, sizeof(recorded));
  finder.Compare(0, AsBytes(recorded), AsBytes(replayed));
  return *finder.result();
}

TEST(DifferenceFinderTest, GivesTheScaleOfTheArray) {
  const pb::Difference difference =
      BetweenArrays(kDouble, {0, -3, INFINITY, 1}, {5e-17, -3, INFINITY, 1});
  EXPECT_EQ(difference.scale(), 3);
  EXPECT_EQ(difference.errors_by_magnitude(0).absolute(), 5e-17);
}

TEST(DifferenceFinderTest, CountsNansApartFromDistances) {
  const pb::Difference difference =
      BetweenArrays(kDouble, {1, 1, NAN, 1}, {NAN, 1 + 0x1p-52, 1, 1});
  EXPECT_EQ(difference.non_finite_count(), 2);
  EXPECT_EQ(difference.max_ulp(), 1);
  EXPECT_EQ(CountNonFinite(
                kDouble, 0,
                AsBytes(std::array<double, 4>{NAN, 1e308, -INFINITY, -NAN})),
            3);
}

TEST(DifferenceFinderTest, SeesTheSameValuesInAnotherOrder) {
  EXPECT_TRUE(
      BetweenArrays(kDouble, {1, 2, 3, 3}, {3, 1, 2, 3}).is_permutation());
  EXPECT_FALSE(
      BetweenArrays(kDouble, {1, 2, 3, 4}, {2, 1, 4, 4}).is_permutation());
}

TEST(DifferenceFinderTest, JudgesAComplexNumberAsOneValue) {
  Type complex = {.kind = Type::Kind::kStruct,
                  .size = 16,
                  .members = {{"real", 0, &kDouble}, {"imag", 8, &kDouble}}};
  const auto difference = [&] {
    return BetweenArrays(complex, {1e-13, 360, 0, 0}, {-1e-14, 360, 0, 0});
  };
  EXPECT_EQ(difference().max_ulp(), 2);
  EXPECT_LT(difference().max_relative_error(), 1e-15);
  complex.members[0].name = "mass";
  EXPECT_EQ(difference().kind(), pb::Difference::GROSS);
}

TEST(DifferenceFinderTest, TellsPaddingFromMembers) {
  const Type byte = {.kind = Type::Kind::kSigned, .name = "char", .size = 1};
  const Type padded = {
      .kind = Type::Kind::kStruct, .size = 2, .members = {{"c", 0, &byte}}};
  DifferenceFinder finder("x", {.type = &padded, .is_exact = true}, 4);
  finder.Compare(0, "a.", "a?");
  EXPECT_EQ(finder.result()->kind(), pb::Difference::PADDING);
  finder.Compare(2, "a.", "b.");
  EXPECT_EQ(finder.result()->kind(), pb::Difference::GROSS);
}

}  // namespace
}  // namespace omprr
