// Flang's names and descriptors, and Fortran's subscripts.

#include <string>

#include "base/bytes.h"
#include "formats/image/fortran_descriptor.h"
#include "formats/image/kernel_name.h"
#include "formats/image/stored_types.h"
#include "gtest/gtest.h"

namespace omprr {
namespace {

TEST(FortranNameTest, ReadsScopes) {
  EXPECT_EQ(Demangle("_QQmain"), "main");
  EXPECT_EQ(Demangle("_QMheatFstepPinner"), "heat::step::inner");
  EXPECT_EQ(Demangle("_QMstateEscale_2"), "state::scale_2");
  EXPECT_EQ(Demangle("_QFPlocal"), "local");
  for (const char* other : {"_Q", "_Queue", "_QMstateEXdtXgrid"})
    EXPECT_EQ(Demangle(other), other);
  EXPECT_TRUE(IsFortranFile("a.c/b.F90"));
  EXPECT_FALSE(IsFortranFile("a.f90/b.c"));
}

TEST(SubscriptTest, CountsTheFirstDimensionFastest) {
  Type array = {.kind = Type::Kind::kArray,
                .is_fortran = true,
                .dimensions = {{-1, 4}, {1, 3}, {5, 0}}};
  EXPECT_EQ(Subscript(array, 0), "(-1,1,5)");
  EXPECT_EQ(Subscript(array, 1 + 4 * 2 + 12 * 7), "(0,3,12)");
  EXPECT_EQ(Subscript(array, -1), "(2,3,4)");
  array.dimensions[1].extent = 0;
  EXPECT_EQ(Subscript(array, 17), "(element 18)");
  EXPECT_EQ(Subscript({.kind = Type::Kind::kFloat, .is_fortran = true}, 0), "");
  EXPECT_EQ(Subscript({.kind = Type::Kind::kFloat}, 0), "[0]");
}

TEST(FortranDescriptorTest, ReadsBoundsAndType) {
  // real(8) :: a(0:9, 2:4)
  int64_t words[] = {0x1000, 8, 20240719 | 2L << 32 | 28L << 40, 0, 10, 8, 2,
                     3,      80};
  const FortranDescriptor read =
      FortranDescriptor::Read(AsBytes(words)).value_or(FortranDescriptor());
  EXPECT_EQ(read.address, 0x1000);
  EXPECT_EQ(read.dimensions, (std::vector<Type::Dimension>{{0, 10}, {2, 3}}));
  EXPECT_TRUE(read.is_contiguous);
  ASSERT_NE(read.IntrinsicType(), nullptr);
  EXPECT_EQ(read.IntrinsicType()->name, "real(kind=8)");

  EXPECT_FALSE(FortranDescriptor::Read(AsBytes(words).substr(0, 71)));
  words[8] = 160;
  EXPECT_FALSE(
      FortranDescriptor::Read(AsBytes(words)).value_or(read).is_contiguous);
  words[2] += 1;
  EXPECT_FALSE(FortranDescriptor::Read(AsBytes(words)));
}

TEST(StoredTypesTest, AnIndexOutOfRangeIsVoid) {
  StoredTypes stored;
  pb::StoredType& array = *stored.Add();
  array.set_kind(pb::StoredType::ARRAY);
  array.set_element(99);
  array.add_members()->set_type(99);
  const std::vector<Type> types = ReadTypes(stored);
  EXPECT_EQ(types[0].element->name, "void");
  EXPECT_EQ(types[0].members[0].type->name, "void");
}

}  // namespace
}  // namespace omprr
