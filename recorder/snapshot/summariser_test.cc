#include "recorder/snapshot/summariser.h"

#include <cfenv>
#include <cmath>
#include <numeric>
#include <vector>

#include "gtest/gtest.h"

namespace omprr {
namespace {

template <typename Value>
pb::VariableHash Summarised(const std::vector<Value>& values) {
  const std::string_view bytes(reinterpret_cast<const char*>(values.data()),
                               values.size() * sizeof(Value));
  Summariser summariser;
  for (size_t at = 0; at < bytes.size(); at += kChunkSize) {
    const std::string_view chunk = bytes.substr(at, kChunkSize);
    summariser.Add(SummariseChunk(chunk, HashChunk(chunk)), chunk.size());
  }
  pb::VariableHash hash;
  summariser.WriteTo(hash);
  return hash;
}

TEST(SummariserTest, LeavesWhatIsNotFiniteOutOfTheFigures) {
  const pb::VariableHash hash =
      Summarised<float>({3, NAN, -5, INFINITY, -INFINITY, 2, NAN, 1, NAN});
  EXPECT_FALSE(hash.has_doubles());
  EXPECT_EQ(hash.floats().count(), 9);
  EXPECT_EQ(hash.floats().nans(), 3);
  EXPECT_EQ(hash.floats().infinities(), 2);
  EXPECT_EQ(hash.floats().least(), -5);
  EXPECT_EQ(hash.floats().greatest(), 3);
  EXPECT_EQ(hash.floats().sum_of_magnitudes(), 11);
}

TEST(SummariserTest, JoinsChunksAndSeesTheirOrder) {
  std::vector<double> values(100'003);
  std::iota(values.begin(), values.end(), 1);
  const pb::Summary rising = Summarised(values).doubles();
  EXPECT_EQ(rising.count(), values.size());
  EXPECT_EQ(rising.least(), 1);
  EXPECT_EQ(rising.greatest(), 100'003);
  EXPECT_EQ(rising.sum_of_magnitudes(), 100'003.0 * 100'004 / 2);
  EXPECT_EQ(Summarised(values).doubles().scrambled_sum(),
            rising.scrambled_sum());
  std::ranges::reverse(values);
  EXPECT_NE(Summarised(values).doubles().scrambled_sum(),
            rising.scrambled_sum());
}

TEST(SummariserTest, NeitherTrapsNorRaisesAFlag) {
  const std::vector<double> values = {1e308, 1e308, 1e308, NAN, 1e-310, 0.1};
  std::feclearexcept(FE_ALL_EXCEPT);
  feenableexcept(FE_ALL_EXCEPT);
  const pb::VariableHash hash = Summarised(values);
  fedisableexcept(FE_ALL_EXCEPT);
  EXPECT_EQ(std::fetestexcept(FE_ALL_EXCEPT), 0);
  EXPECT_EQ(hash.doubles().sum_of_magnitudes(), INFINITY);
}

}  // namespace
}  // namespace omprr
