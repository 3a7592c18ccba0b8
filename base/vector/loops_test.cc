#include "base/vector/loops.h"

#include <xxhash.h>

#include <cmath>
#include <random>
#include <string>
#include <vector>

#include "base/bytes.h"
#include "gtest/gtest.h"

namespace omprr {
namespace {

constexpr size_t kSizes[] = {0, 1, 7, 8, 127, 240, 241, 256, 1031, 65536};

// Calls `test` with each table that this CPU can run, and with each size.
template <typename Test>
void ForEachCase(Test test) {
  for (const VectorLoops* loops : {&kSse2Loops, &kAvx2Loops, &kAvx512Loops}) {
    if (!CanRun(*loops)) continue;
    for (const size_t size : kSizes) test(*loops, size);
  }
}

TEST(LoopsTest, HashesAsTheLibraryDoes) {
  std::mt19937 random(1);
  ForEachCase([&](const VectorLoops& loops, size_t size) {
    std::string bytes(size + 1, '\0');
    for (char& byte : bytes) byte = static_cast<char>(random());
    const XXH128_hash_t expected = XXH3_128bits(&bytes[1], size);
    EXPECT_EQ(loops.hash(&bytes[1], size).low, expected.low64);
    EXPECT_EQ(loops.hash(&bytes[1], size).high, expected.high64);
  });
}

TEST(LoopsTest, EveryInstructionSetGivesTheSameSummary) {
  std::mt19937 random(1);
  ForEachCase([&](const VectorLoops& loops, size_t size) {
    std::string bytes(size + 1, '\0');
    for (char& byte : bytes) byte = static_cast<char>(random());
    const VectorLoops::Summary ours = loops.summarise_floats(&bytes[1], size);
    const VectorLoops::Summary plain =
        kSse2Loops.summarise_floats(&bytes[1], size);
    EXPECT_EQ(AsBytes(ours), AsBytes(plain));
    uint64_t nans = 0;
    for (size_t at = 0; at + sizeof(float) <= size; at += sizeof(float))
      nans += std::isnan(Load<float>(&bytes[1 + at]));
    EXPECT_EQ(ours.nans, nans);
  });
}

TEST(LoopsTest, FindsAndCountsADifferenceAnywhere) {
  ForEachCase([](const VectorLoops& loops, size_t size) {
    const std::string a(size, 'a');
    std::string b = a;
    EXPECT_EQ(loops.find_difference(a.data(), b.data(), size), size);
    for (size_t at = size; at-- > 0;) {
      b[at] ^= 1 << at % 8;
      if (size > 2000 && at % 251 != 0) continue;
      ASSERT_EQ(loops.find_difference(a.data(), b.data(), size), at);
      ASSERT_EQ(loops.count_different_bytes(a.data(), b.data(), size),
                size - at);
    }
  });
}

TEST(LoopsTest, FindsWordsAtBothEndsOfARange) {
  constexpr uint64_t kLowest = 0x7fff'ffff'ffff'fff0;
  ForEachCase([](const VectorLoops& loops, size_t size) {
    std::string bytes(size, '\xff');
    for (size_t at = 0; at + 8 <= std::min<size_t>(size, 2000); at += 8) {
      for (const int distance : {0, 32, -1, 33}) {
        Store(&bytes[at], kLowest + distance);
        ASSERT_EQ(loops.find_word_in_range(bytes.data(), size, kLowest, 32),
                  distance == 0 || distance == 32 ? at : size);
      }
    }
  });
}

TEST(LoopsTest, FindsAWordWithEveryBit) {
  ForEachCase([](const VectorLoops& loops, size_t size) {
    std::string bytes(size, '\0');
    for (size_t at = 0; at + 4 <= std::min<size_t>(size, 2000); at += 4) {
      Store<uint32_t>(&bytes[at], 0x7f800001);
      ASSERT_EQ(loops.find_bits(bytes.data(), size, 0x7f800000), at);
      Store<uint32_t>(&bytes[at], 0xff7fffff);
      ASSERT_EQ(loops.find_bits(bytes.data(), size, 0x7f800000), size);
    }
  });
}

}  // namespace
}  // namespace omprr
