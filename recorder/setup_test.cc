#include "base/status_matchers.h"
#include "gtest/gtest.h"
#include "recorder/output_file.h"
#include "recorder/settings.h"

namespace omprr {
namespace {

TEST(NumberSetTest, ReadsNumbersAndRanges) {
  ASSERT_OK_AND_ASSIGN(const NumberSet set,
                       NumberSet::Parse(" 1-3, 100,500- ", 1));
  for (const uint64_t number : {1, 3, 100, 500, 1 << 30})
    EXPECT_TRUE(set.Contains(number)) << number;
  for (const uint64_t number : {4, 99, 101, 499})
    EXPECT_FALSE(set.Contains(number)) << number;
  EXPECT_TRUE(NumberSet::Parse("ALL", 1)->Contains(7));
  EXPECT_FALSE(NumberSet::Parse("none", 1)->Contains(1));
}

TEST(NumberSetTest, RefusesTheRest) {
  for (const char* text :
       {"", "0", "-3", "3-1", "1,,2", "1,", "1.5", "1-2-3", "first"}) {
    EXPECT_THAT(NumberSet::Parse(text, 1), FailsWith("cannot read")) << text;
  }
}

TEST(OutputPatternTest, KeepsRanksApart) {
  pb::Process process;
  process.set_pid(77);
  EXPECT_EQ(ExpandOutputPattern("a-%p-%r-%%p.omprr", process),
            "a-77-0-%p.omprr");
  process.set_rank(3);
  EXPECT_EQ(ExpandOutputPattern("a-%r.omprr", process), "a-3.omprr");
  // Process ids repeat from one node to the next.
  EXPECT_EQ(ExpandOutputPattern("%p.omprr", process), "77.rank3.omprr");
  EXPECT_EQ(ExpandOutputPattern("v1.0/%%r", process), "v1.0/%r.rank3");
}

}  // namespace
}  // namespace omprr
