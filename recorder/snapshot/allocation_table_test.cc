#include "recorder/snapshot/allocation_table.h"

#include <bitset>
#include <random>

#include "gtest/gtest.h"

namespace omprr {
namespace {

TEST(AllocationTableTest, NearPrefersTheAllocationJustAbove) {
  constexpr uint64_t kBase = 1 << 30;
  AllocationTable table;
  table.Allocated(kBase, 64, {});
  table.Allocated(kBase + 128, 64, {});
  table.Allocated(kBase + 256, 64, {});
  table.Allocated(kBase + 100'000, 64, {});
  const auto near = [&](int64_t offset) -> int64_t {
    const auto* found = table.Near(kBase + offset);
    return found == nullptr ? -1 : found->begin - kBase;
  };
  EXPECT_EQ(near(-8), 0);
  EXPECT_EQ(near(72), 128);
  EXPECT_EQ(near(1000), 256);
  EXPECT_EQ(near(60'000), 100'000);
  EXPECT_EQ(near(200'000), 100'000);
  EXPECT_EQ(near(-(2 << 20)), -1);
  EXPECT_EQ(near(2 << 20), -1);
}

TEST(ExtentSetTest, AgreesWithABitmap) {
  std::mt19937 random(1);
  for (int round = 0; round < 200; ++round) {
    ExtentSet set;
    std::bitset<128> bits;
    for (int i = 0; i < 12; ++i) {
      const Extent extent = {random() % 100, random() % 12};
      set.Add(extent);
      for (uint64_t at = extent.begin; at < extent.end(); ++at) bits[at] = true;
    }
    const Extent bounds = {random() % 50, 1 + random() % 70};
    std::vector<Extent> runs;
    for (uint64_t at = bounds.begin; at < bounds.end(); ++at) {
      if (!bits[at]) continue;
      if (runs.empty() || runs.back().end() != at) runs.push_back({at, 0});
      ++runs.back().size;
    }
    ASSERT_TRUE(set.Within(bounds) == runs) << "round " << round;
  }
}

}  // namespace
}  // namespace omprr
