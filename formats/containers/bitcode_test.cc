#include "formats/containers/bitcode.h"

#include <map>
#include <string>

#include "base/file.h"
#include "base/status_matchers.h"
#include "formats/image/code_image.h"
#include "formats/image/image_layout.h"
#include "gtest/gtest.h"

namespace omprr {
namespace {

// sample.ll, as each LLVM assembles it.
class BitcodeTest : public testing::TestWithParam<int> {
 protected:
  void SetUp() override {
    ASSERT_OK_AND_ASSIGN(bytes_, ReadFile("formats/containers/sample" +
                                          std::to_string(GetParam()) + ".bc"));
  }

  std::string bytes_;
};
INSTANTIATE_TEST_SUITE_P(Llvm, BitcodeTest, testing::Values(19, 22));

TEST_P(BitcodeTest, ReadsTheTargetAndTheKernels) {
  ASSERT_OK_AND_ASSIGN(const Bitcode bitcode, Bitcode::Parse(bytes_));
  EXPECT_EQ(bitcode.llvm_version(), GetParam());
  EXPECT_THAT(bitcode.features(), testing::ElementsAre("+ptx85", "+sm_80"));
  EXPECT_EQ(DescribeImage(bytes_).Label(), "sm_80 (bitcode)");
  ASSERT_OK_AND_ASSIGN(const ImageLayout layout, ReadImageLayout(bytes_));
  EXPECT_THAT(layout.kernels,
              testing::ElementsAre("__omp_offloading_1_2_f_l3"));
  EXPECT_TRUE(layout.uses_allocator);
}

TEST_P(BitcodeTest, KnowsTheSizesOfTheVariablesThatLast) {
  ASSERT_OK_AND_ASSIGN(const ImageLayout layout, ReadImageLayout(bytes_));
  std::map<std::string, uint64_t> sizes;
  for (const auto& [key, symbol] : layout.symbols) {
    if (symbol.is_variable) sizes[key] = symbol.size;
  }
  const std::map<std::string, uint64_t> expected = {{"f.flag", 1},
                                                    {"f.padded", 72},
                                                    {"f.packed", 9},
                                                    {"f.vector", 16},
                                                    {"f.pointers", 16},
                                                    {"f.wide", 48},
                                                    {"an unnamed variable", 0}};
  EXPECT_EQ(sizes, expected);
  EXPECT_TRUE(layout.Find(".str")->is_constant);
}

TEST_P(BitcodeTest, ExportsInPlace) {
  ASSERT_OK_AND_ASSIGN(const std::string bytes, WithVariablesExported(bytes_));
  EXPECT_EQ(bytes.size(), bytes_.size());
  ASSERT_OK_AND_ASSIGN(const Bitcode exported, Bitcode::Parse(bytes));
  std::map<std::string_view, uint64_t> linkages;
  for (const Bitcode::Variable& variable : exported.variables()) {
    linkages[variable.name] = variable.linkage.value;
  }
  constexpr uint64_t kExternal = 0;
  constexpr uint64_t kInternal = 3;
  constexpr uint64_t kWeakOdr = 17;
  EXPECT_EQ(linkages.at("f$flag"), kExternal);
  EXPECT_EQ(linkages.at("$str"), kExternal);
  EXPECT_EQ(linkages.at("f$wide"), kWeakOdr);
  EXPECT_EQ(linkages.at("shared"), kInternal);
}

TEST_P(BitcodeTest, RefusesACutFile) {
  for (size_t size = 0; size <= bytes_.find_last_not_of('\0'); ++size) {
    EXPECT_FALSE(Bitcode::Parse(bytes_.substr(0, size)).ok()) << size;
  }
}

TEST_P(BitcodeTest, SurvivesAnyFlippedBit) {
  int refused = 0;
  for (size_t bit = 0; bit < bytes_.size() * 8; ++bit) {
    std::string damaged = bytes_;
    damaged[bit / 8] = static_cast<char>(damaged[bit / 8] ^ 1 << bit % 8);
    const absl::StatusOr<std::string> exported = WithVariablesExported(damaged);
    refused += !exported.ok();
    EXPECT_EQ(exported.value_or(damaged).size(), damaged.size());
  }
  EXPECT_GT(refused, 0);
}

}  // namespace
}  // namespace omprr
