// What compilers rarely or never describe. cli/tests/dump_test.sh has NumPy
// read the rest.

#include "replayer/tools/npy.h"

#include <gtest/gtest.h>

#include "base/bytes.h"

namespace omprr {
namespace {

using Kind = Type::Kind;

const Type kInt = {Kind::kSigned, "int", 4};
const Type kRow = {Kind::kArray, "int[]", 20, &kInt};

Type Struct(uint64_t size, std::vector<Type::Member> members) {
  return {Kind::kStruct, "S", size, nullptr, std::move(members)};
}

NpyArray One(const Type& type) {
  return DescribeAsNpy(&type, 0, type.size, true);
}

TEST(Npy, KeepsOnlyWholeElementsAndRows) {
  const NpyArray array = DescribeAsNpy(&kRow, 6, 47, false);
  EXPECT_EQ(array.ShapeText(), "(11,)");
  EXPECT_EQ(array.offset, 2u);
  EXPECT_EQ(array.size, 44u);
  EXPECT_EQ(array.first_index, -1);
  EXPECT_EQ(DescribeAsNpy(&kRow, -4, 40, false).ShapeText(), "(10,)");
  EXPECT_EQ(DescribeAsNpy(&kRow, -20, 20, true).ShapeText(), "(1, 5)");
  EXPECT_EQ(DescribeAsNpy(&kInt, 0, 3, true).descr, "'|u1'");
}

TEST(Npy, GivesAFlexibleArrayTheRest) {
  const Type open = {Kind::kArray, "int[]", 0, &kInt};
  const Type type = Struct(4, {{"n", 0, &kInt}, {"items", 4, &open}});
  EXPECT_EQ(DescribeAsNpy(&type, 0, 18, false).descr,
            "[('n', '<i4'), ('items', '<i4', (3,)), ('', '|V2')]");
}

TEST(Npy, CutsAMemberToItsSection) {
  const Type type =
      Struct(28, {{"a", 0, &kInt}, {"row", 4, &kRow}, {"b", 24, &kInt}});
  const NpyArray array = DescribeAsNpy(&type, -16, 12, true);
  EXPECT_EQ(array.descr, "[('row', '<i4', (2,)), ('b', '<i4')]");
  EXPECT_EQ(array.notes.back(), "row starts at its element 3");
}

TEST(Npy, DoesNotMistakeOneFloatForAnother) {
  EXPECT_EQ(One({Kind::kFloat, "_Float16", 2}).descr, "'<f2'");
  EXPECT_EQ(One({Kind::kFloat, "__bf16", 2}).descr, "'|V2'");
  EXPECT_EQ(One({Kind::kFloat, "__float128", 16}).descr, "'|V16'");
}

TEST(Npy, KeepsNamesAsText) {
  EXPECT_EQ(One(Struct(4, {{"a'),\n\\", 0, &kInt}})).descr,
            R"([('a\'),\n\\', '<i4')])");
}

TEST(Npy, SurvivesImpossibleTypes) {
  EXPECT_EQ(One(Struct(8, {{"a", 0, &kInt}, {"b", 2, &kInt}})).descr, "'|V8'");
  EXPECT_EQ(One(Struct(4, {{"a", UINT64_MAX, &kInt}})).descr, "'|u1'");
  Type endless = Struct(4, {});
  endless.members = {{"a", 0, &endless}, {"", 0, &endless}};
  EXPECT_EQ(One(endless).descr, "'|u1'");
  Type array = {Kind::kArray, "", 4};
  array.element = &array;
  EXPECT_EQ(One(Struct(4, {{"a", 0, &array}})).descr, "'|u1'");
  EXPECT_EQ(DescribeAsNpy(&kInt, INT64_MIN, 8, false).descr, "'|u1'");
}

TEST(Npy, WidensALongHeader) {
  for (const size_t name_size : {1, 70'000}) {
    const std::string header =
        One(Struct(4, {{std::string(name_size, 'a'), 0, &kInt}})).Header();
    EXPECT_EQ(header.size() % 64, 0u);
    EXPECT_EQ(header.back(), '\n');
    EXPECT_EQ(header[6], name_size == 1 ? 1 : 2);
    EXPECT_EQ(header.size(), name_size == 1 ? 10u + Load<uint16_t>(&header[8])
                                            : 12u + Load<uint32_t>(&header[8]));
  }
}

}  // namespace
}  // namespace omprr
