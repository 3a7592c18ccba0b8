#include "replayer/run/address_map.h"

#include "gtest/gtest.h"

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

}  // namespace
}  // namespace omprr
