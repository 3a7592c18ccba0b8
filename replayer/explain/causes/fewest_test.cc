#include "replayer/explain/causes/fewest.h"

#include <algorithm>

#include "gmock/gmock.h"

namespace omprr {
namespace {

TEST(FewestTest, FindsEverySetOfNeededItems) {
  constexpr int kCount = 7;
  for (unsigned set = 1; set < 1 << kCount; ++set) {
    std::vector<int> needed;
    for (int i = 0; i < kCount; ++i) {
      if (set >> i & 1) needed.push_back(i);
    }
    const Fewest fewest =
        FindFewest(kCount, 100, [&](const std::vector<int>& items) {
          return std::ranges::includes(items, needed);
        });
    EXPECT_EQ(fewest.items, needed);
    EXPECT_TRUE(fewest.is_minimal);
  }
}

TEST(FewestTest, KeepsOneOfTwoThatEachWouldDo) {
  EXPECT_THAT(FindFewest(9, 100,
                         [](const std::vector<int>& items) {
                           return std::ranges::count(items, 2) +
                                      std::ranges::count(items, 7) >
                                  0;
                         })
                  .items,
              testing::ElementsAre(7));
}

TEST(FewestTest, SaysWhenItRanOutOfTests) {
  int tests = 0;
  const Fewest fewest = FindFewest(1000, 3, [&](const std::vector<int>& items) {
    return ++tests, items.back() == 999;
  });
  EXPECT_EQ(tests, 3);
  EXPECT_FALSE(fewest.is_minimal);
  EXPECT_EQ(fewest.items.size(), 125);
}

}  // namespace
}  // namespace omprr
