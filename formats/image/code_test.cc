// Kernel names, images, their layouts and their types.

#include <string>

#include "base/file.h"
#include "base/status_matchers.h"
#include "formats/image/code_image.h"
#include "formats/image/debug_info.h"
#include "formats/image/image_layout.h"
#include "formats/image/kernel_name.h"
#include "formats/image/producer.h"
#include "gtest/gtest.h"

namespace omprr {
namespace {

TEST(KernelNameTest, SplitsASymbol) {
  const KernelName name =
      KernelName::Of("__omp_offloading_fe00_a7_my_l2_step_l14_3");
  EXPECT_EQ(name.file_id, "fe00_a7");
  EXPECT_EQ(name.function, "my_l2_step");
  EXPECT_EQ(name.line, 14);
  EXPECT_EQ(name.ordinal, 3);
  EXPECT_EQ(name.Id(), "my_l2_step_l14_3");
}

TEST(KernelNameTest, DemanglesOnlyCxx) {
  EXPECT_EQ(KernelName::Of("__omp_offloading_1_2__Z6forallIZ4mainE3$_0EviT__l5")
                .Readable(),
            "forall<main::$_0>_l5");
  EXPECT_EQ(KernelName::Of("__omp_offloading_1_2_f_l5").Readable(), "f_l5");
}

TEST(KernelNameTest, SpellsNamesAsTheFirstReleaseDid) {
  EXPECT_EQ(Demangle("_Z1fI1AIiEZ4mainEUliE_Evv"),
            "void f<A<int>, main::{lambda(int)#1}>()");
  EXPECT_EQ(Demangle("_Z1fI1AIiEEvv"), "void f<A<int> >()");
  EXPECT_EQ(Demangle("_Z1fIiEDTclsr3stdE7declvalIT_EEEv"),
            "decltype (std::declval<int>()) f<int>()");
  EXPECT_EQ(Demangle("_Zoo_"), "_Zoo_");
}

TEST(KernelNameTest, RejectsOtherSymbols) {
  for (const char* symbol : {"main", "__omp_offloading_", "__omp_offloading_7",
                             "__omp_offloading_1_2_f_l5_debug__",
                             "__omp_offloading_1_2_f_l5_kernel_environment"}) {
    EXPECT_FALSE(KernelName::Parse(symbol).has_value()) << symbol;
  }
}

TEST(ProducerTest, LooksPastTheLibrariesInAnImage) {
  using namespace std::string_view_literals;
  const Producer upstream = Producer::FromComments(
      "Linker: LLD 24.0\0AMD clang version 19.0.0git\0clang version 23.1.4\0GCC: 12"sv);
  EXPECT_EQ(upstream.name, "clang version 23.1.4");
  EXPECT_EQ(upstream.AbiVersion(), 5);
  EXPECT_FALSE(upstream.is_amds);
  EXPECT_TRUE(Producer::FromComments("AMD flang version 22.0.0git").is_amds);
  EXPECT_EQ(Producer::FromComments("GCC: 12").AbiVersion(), 0);
}

TEST(MayHoldAddressTest, NeedsAWordOfChars) {
  const Type character = {.kind = Type::Kind::kSigned, .size = 1};
  Type text = {.kind = Type::Kind::kArray, .size = 7, .element = &character};
  Type record = {
      .kind = Type::Kind::kStruct, .size = 16, .members = {{"text", 0, &text}}};
  EXPECT_TRUE(MayHoldAddress(character));
  EXPECT_FALSE(MayHoldAddress(record));
  text.size = 0;
  EXPECT_TRUE(MayHoldAddress(record));
  text.size = 7;
  record.members.push_back({"end", 7, &character});
  EXPECT_TRUE(MayHoldAddress(record));
}

class ImageTest : public testing::Test {
 protected:
  void SetUp() override {
    ASSERT_OK_AND_ASSIGN(program_, ReadFile("corpus/structs"));
    ASSERT_OK_AND_ASSIGN(const auto images, FindImages(program_));
    for (const std::string_view image : images) {
      if (DescribeImage(image).backend == "host") image_ = image;
    }
    ASSERT_FALSE(image_.empty());
  }

  std::string program_;
  std::string_view image_;
};

TEST_F(ImageTest, DescribesAnImage) {
  EXPECT_EQ(DescribeImage(image_).architecture, "x86_64");
  EXPECT_THAT(DescribeImage(image_).compiler,
              testing::HasSubstr("clang version 19"));
  EXPECT_THAT(*FindImages(image_), testing::ElementsAre(image_));
}

TEST_F(ImageTest, RefusesACutFile) {
  EXPECT_THAT(FindImages(program_.substr(0, program_.size() / 2)),
              FailsWith("malformed ELF"));
}

TEST_F(ImageTest, TakesNoneOfTheToolchainsDataForVariables) {
  ASSERT_OK_AND_ASSIGN(const ImageLayout layout, ReadImageLayout(image_));
  EXPECT_EQ(layout.kernels.size(), 1);
  for (const auto& [key, symbol] : layout.symbols)
    EXPECT_FALSE(symbol.is_variable) << key;
}

TEST_F(ImageTest, FindsTheMemberAtAnOffset) {
  DebugInfo info(image_);
  const std::string kernel = ReadImageLayout(image_)->kernels.at(0);
  EXPECT_THAT(info.SourceFile(kernel), testing::EndsWith("structs.c"));
  const auto parameters = info.Parameters(kernel);
  ASSERT_TRUE(parameters.has_value());
  ASSERT_EQ(parameters->at(0).name, "particles");
  const Type& particles = *parameters->at(0).type->element;

  // A particle is double[3], float, short and char[2].
  const Field position = FieldAt(particles, 2 * 32 + 17, /*with_path=*/true);
  EXPECT_EQ(position.element, 2);
  EXPECT_EQ(position.path, ".position[2]");
  EXPECT_EQ(position.offset, 2 * 32 + 16);
  EXPECT_EQ(position.type->name, "double");
  const Field before = FieldAt(particles, -1, /*with_path=*/true);
  EXPECT_EQ(before.element, -1);
  EXPECT_EQ(before.path, ".flags[1]");
}

TEST(LayoutDifferenceTest, FollowsOnlyAsManyPointersAsItIsTold) {
  const Type integer = {.kind = Type::Kind::kSigned, .name = "int", .size = 4};
  const Type real = {.kind = Type::Kind::kFloat, .name = "float", .size = 4};
  const Type opaque = {.kind = Type::Kind::kOpaque, .name = "Mesh"};
  const auto pointer_to = [](const Type& type) {
    return Type{.kind = Type::Kind::kPointer, .size = 8, .element = &type};
  };
  EXPECT_EQ(LayoutDifference(pointer_to(integer), pointer_to(real), 0),
            std::nullopt);
  EXPECT_EQ(LayoutDifference(pointer_to(integer), pointer_to(real), 1),
            "int became float");
  EXPECT_THAT(*LayoutDifference(opaque, opaque, 0),
              testing::HasSubstr("does not describe Mesh"));
}

}  // namespace
}  // namespace omprr
