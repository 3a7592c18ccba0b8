#include "replayer/plan/state_merge.h"

#include "absl/strings/str_cat.h"
#include "gmock/gmock.h"

namespace omprr {
namespace {

// Each letter below is one byte of struct { short a, b; }.
const Type kShort = {.kind = Type::Kind::kSigned, .name = "short", .size = 2};
const Type kPair = {.kind = Type::Kind::kStruct,
                    .size = 4,
                    .members = {{"a", 0, &kShort}, {"b", 2, &kShort}}};

pb::Region RegionOf(uint64_t size, uint64_t copied_begin = 0,
                    uint64_t copied_end = 0) {
  pb::Region region;
  region.mutable_contents()->set_size(size);
  if (copied_end > copied_begin) {
    pb::Region::Extent* extent = region.add_copied_to();
    extent->set_offset(copied_begin);
    extent->set_size(copied_end - copied_begin);
  }
  return region;
}

// "image 0+2, ambiguous 2+2, "
std::string Summary(const MergedState& merged) {
  std::string text;
  for (const pb::Region::Extent& extent : merged.from_image)
    absl::StrAppend(&text, "image ", extent.offset(), "+", extent.size(), ";");
  for (const pb::Region::Extent& extent : merged.ambiguous)
    absl::StrAppend(&text, "either ", extent.offset(), "+", extent.size(), ";");
  return text;
}

// The new build changes the first byte of `a`.
MergedState Merge(const std::string& recorded, const pb::Region& region,
                  const Type* type = &kPair) {
  return MergeState({"aabb"}, {"Aabb"}, {recorded}, region, type);
}

TEST(MergeStateTest, AnUnchangedInitialiserLeavesTheRecording) {
  EXPECT_EQ(
      Summary(MergeState({"aabb"}, {"aabb"}, {"xxyy"}, RegionOf(4), &kPair)),
      "");
}

TEST(MergeStateTest, UsesANewValueThoughAnotherMemberWasSet) {
  const MergedState merged = Merge("aaxx", RegionOf(4, 2, 4));
  EXPECT_EQ(Summary(merged), "image 0+2;");
  EXPECT_TRUE(merged.uses_new_value);
}

TEST(MergeStateTest, KeepsWhatTheHostPutInItsPlace) {
  const MergedState merged = Merge("xxbb", RegionOf(4, 0, 2));
  EXPECT_EQ(Summary(merged), "");
  EXPECT_TRUE(merged.was_overwritten);
}

TEST(MergeStateTest, CannotTellWhereTheHostCopiedTheOldValue) {
  EXPECT_EQ(Summary(Merge("aaxx", RegionOf(4, 0, 4))), "either 0+2;");
}

TEST(MergeStateTest, CannotTellWhatAKernelMadeOfTheOldValue) {
  EXPECT_EQ(Summary(Merge("axbb", RegionOf(4))), "either 0+2;");
}

TEST(MergeStateTest, WithoutATypeAWriteNearbyIsNoOverwrite) {
  EXPECT_EQ(Summary(Merge("aaxx", RegionOf(4, 0, 4), nullptr)), "either 0+4;");
}

TEST(MergeStateTest, SeesAValueThatWasOrBecomesZero) {
  EXPECT_EQ(Summary(MergeState({""}, {"aab"}, {""}, RegionOf(4), &kPair)),
            "image 0+4;");
  EXPECT_EQ(Summary(MergeState({"aab"}, {"aa"}, {"aab"}, RegionOf(4), &kPair)),
            "image 2+2;");
}

TEST(MergeStateTest, TakesAPointerWholeFromTheImage) {
  const PortableValue old_target = {"pointer1", {0}};
  const MergedState edited = MergeState(old_target, {"pointer2", {0}},
                                        old_target, RegionOf(8), nullptr);
  EXPECT_EQ(Summary(edited), "image 0+8;");
  EXPECT_TRUE(edited.uses_new_value);
  EXPECT_EQ(Summary(MergeState(old_target, old_target, {"pointer3", {0}},
                               RegionOf(8), nullptr)),
            "");
}

}  // namespace
}  // namespace omprr
