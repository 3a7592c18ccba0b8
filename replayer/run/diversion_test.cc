#include "replayer/run/diversion.h"

#include "gtest/gtest.h"

namespace omprr {
namespace {

constexpr uint64_t kHeap = 0x5555'0000'0000;
constexpr uint64_t kStack = 0x7ffc'0000'0000;

pb::Inputs WithMappings(
    std::initializer_list<std::pair<uint64_t, uint64_t>> all) {
  pb::Inputs inputs;
  for (const auto& [begin, end] : all) {
    pb::ForeignPointer* pointer = inputs.add_foreign_pointers();
    pointer->set_mapping_begin(begin);
    pointer->set_mapping_end(end);
  }
  return inputs;
}

TEST(DiversionTest, LeadsWhereNoProcessHasMemoryAndBack) {
  const Diversion diversion(WithMappings({{kStack, kStack + 4096},
                                          {kHeap, kHeap + 8192},
                                          {kHeap + 4096, kHeap + 65536}}));
  for (const uint64_t word : {kHeap, kHeap + 65535, kStack + 24}) {
    const uint64_t trap = diversion.Divert(word).value();
    EXPECT_GE(trap, uint64_t{1} << 63);
    EXPECT_EQ(trap % 4096, word % 4096);
    EXPECT_EQ(diversion.Original(trap), word);
    // An index can take a kernel out of the mapping.
    EXPECT_EQ(diversion.Original(trap - 1'000'000), word - 1'000'000);
  }
}

TEST(DiversionTest, LeavesOtherNumbersAlone) {
  const Diversion diversion(
      WithMappings({{kHeap, kHeap + 4096}, {kStack, kStack + 4096}}));
  for (const uint64_t word :
       {uint64_t{0}, kHeap - 1, kHeap + 8192, ~uint64_t{0}}) {
    EXPECT_EQ(diversion.Divert(word), std::nullopt);
    EXPECT_EQ(diversion.Original(word), std::nullopt);
  }
}

TEST(DiversionTest, IgnoresAMappingThatCannotBe) {
  EXPECT_EQ(Diversion(WithMappings({{1, UINT64_MAX}})).Divert(kHeap),
            std::nullopt);
}

}  // namespace
}  // namespace omprr
