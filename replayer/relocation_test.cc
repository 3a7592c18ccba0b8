// Moved pointers, and the differences that are left.

#include <cmath>
#include <limits>

#include "base/bytes.h"
#include "gtest/gtest.h"
#include "replayer/address_map.h"
#include "replayer/compare/difference.h"

namespace omprr {
namespace {

TEST(AddressMapTest, TranslatesUpToOnePastTheEnd) {
  AddressMap map;
  map.AddRange(0x1000, 0x100, 0x9000, 0);
  EXPECT_FALSE(map.Forward(0xfff).has_value());
  EXPECT_EQ(map.Forward(0x1100)->address, 0x9100);
  EXPECT_FALSE(map.Forward(0x1101).has_value());
  EXPECT_EQ(map.Backward(0x9008), 0x1008);
  EXPECT_EQ(map.Backward(7), 7);
  EXPECT_TRUE(map.Match(0x1008, 0x9008));
  EXPECT_FALSE(map.Match(0x1008, 0x9010));
}

TEST(AddressMapTest, PrefersAKnownPointerToTheNeighbourItLiesIn) {
  AddressMap map;
  map.AddRange(0x1000, 0x100, 0x9000, 0);
  map.AddRange(0x2000, 0x100, 0x7000, 1);
  map.AddValue(0x1080, 0x6080, 1);
  EXPECT_EQ(map.Forward(0x1080)->region, 1);
  EXPECT_TRUE(map.Match(0x1080, 0x6080));
  EXPECT_TRUE(map.Match(0x1080, 0x9080));
}

TEST(AddressMapTest, MatchesTheEndOfOneRangeWhereTheNextBegan) {
  AddressMap map;
  map.AddRange(0x1000, 0x100, 0x9000, 0);
  map.AddRange(0x1100, 0x100, 0x7000, 1);
  EXPECT_TRUE(map.Match(0x1100, 0x9100));
  EXPECT_TRUE(map.Match(0x1100, 0x7000));
}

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
  DifferenceFinder finder("x", &type, /*origin=*/-80);
  finder.Compare(0, AsBytes(1.0), AsBytes(1.0));
  EXPECT_FALSE(finder.result().has_value());
  finder.Compare(8, AsBytes(0.0), AsBytes(-0.0));
  EXPECT_EQ(finder.result()->first_index(), 11);
  EXPECT_EQ(finder.result()->replayed(), "-0 (0x8000000000000000)");
}

TEST(DifferenceFinderTest, CountsAValueOnceThoughItStraddlesTwoPieces) {
  const Type type = {.kind = Type::Kind::kSigned, .name = "int", .size = 4};
  DifferenceFinder finder("x", &type, 0);
  finder.Compare(0, "aaaaaa", "aaaaab");
  finder.Compare(6, "aaaaaa", "bbaaab");
  EXPECT_EQ(finder.result()->count(), 2);
  EXPECT_EQ(finder.result()->first_offset(), 4);
}

TEST(DifferenceFinderTest, TellsPaddingFromMembers) {
  const Type byte = {.kind = Type::Kind::kSigned, .name = "char", .size = 1};
  const Type padded = {
      .kind = Type::Kind::kStruct, .size = 2, .members = {{"c", 0, &byte}}};
  DifferenceFinder finder("x", &padded, 0);
  finder.Compare(0, "a.", "a?");
  EXPECT_EQ(finder.result()->kind(), pb::Difference::PADDING);
  finder.Compare(2, "a.", "b.");
  EXPECT_EQ(finder.result()->kind(), pb::Difference::GROSS);
}

}  // namespace
}  // namespace omprr
