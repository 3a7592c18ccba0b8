#include "runtime/host/object_table.h"

#include <cstdlib>

#include "gmock/gmock.h"
#include "gtest/gtest.h"

namespace omprr {
namespace {

using enum HeapObject::Kind;
using ::testing::ElementsAre;
using ::testing::IsEmpty;
using ::testing::Key;

class ObjectTableTest : public testing::Test {
 protected:
  uint64_t SizeAt(uint64_t address) const {
    return table_.Find(address).value_or(HeapObject()).size;
  }

  ObjectTable table_{std::pmr::new_delete_resource()};
};

TEST_F(ObjectTableTest, FindsAnObjectFromItsStartToJustPastItsEnd) {
  table_.Add(1000, 24, kFromHost);
  EXPECT_EQ(SizeAt(999), 0);
  EXPECT_EQ(SizeAt(1000), 24);
  EXPECT_EQ(SizeAt(1024), 24);
  EXPECT_EQ(SizeAt(1025), 0);
}

TEST_F(ObjectTableTest, ForgetsWhatWasFreedUnseen) {
  table_.Add(1000, 24, kFromHost);
  table_.Add(1032, 24, kFromHost);
  table_.Add(1016, 20, kFromHost);
  EXPECT_EQ(SizeAt(1000), 0);
  EXPECT_EQ(SizeAt(1032), 20);
  EXPECT_EQ(SizeAt(1050), 0);
}

TEST_F(ObjectTableTest, KeepsTheRestOfAMapping) {
  table_.Add(4096, 16384, kMapping);
  table_.Unmap(8192, 4096);
  EXPECT_EQ(SizeAt(4096), 4096);
  EXPECT_EQ(SizeAt(9000), 0);
  EXPECT_EQ(SizeAt(12288), 8192);
}

TEST_F(ObjectTableTest, PostponesFreeingOnlyWhatThisRoundHolds) {
  for (const uint64_t address : {1000, 2000, 3000})
    table_.Add(address, 8, kFromKernel);
  table_.Hold(1000);
  table_.Hold(3000);
  EXPECT_FALSE(table_.Remove(1000, std::free));
  EXPECT_TRUE(table_.Remove(2000, std::free));
  EXPECT_THAT(table_.EndRound(), ElementsAre(Key(1000)));
  EXPECT_TRUE(table_.Remove(3000, std::free));
  EXPECT_THAT(table_.EndRound(), IsEmpty());
}

TEST_F(ObjectTableTest, NeverFreesAnAdoptedObject) {
  table_.Adopt(1000, 8);
  table_.Adopt(2000, 8);
  EXPECT_FALSE(table_.Find(1000).value_or(HeapObject{.is_new = true}).is_new);
  EXPECT_FALSE(table_.Remove(1000, std::free));
  EXPECT_THAT(table_.EndRound(), IsEmpty());
  EXPECT_EQ(SizeAt(2000), 0);
}

TEST_F(ObjectTableTest, AnObjectIsNewForOneRound) {
  table_.Add(1000, 8, kFromKernel);
  EXPECT_TRUE(table_.Find(1000).value_or(HeapObject()).is_new);
  EXPECT_THAT(table_.EndRound(), IsEmpty());
  EXPECT_FALSE(table_.Find(1000).value_or(HeapObject{.is_new = true}).is_new);
}

}  // namespace
}  // namespace omprr
