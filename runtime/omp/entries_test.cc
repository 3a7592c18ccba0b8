#include "runtime/omp/entries.h"

#include <cstdint>

#include "base/bytes.h"
#include "base/status_matchers.h"
#include "gtest/gtest.h"

namespace omprr::omp {
namespace {

TEST(EntryTableTest, ReadsTheOldLayoutEvenAfterARequiresEntry) {
  const uint64_t words[] = {
      0,    AddressOf(""),       0, 0x10 | uint64_t{8} << 32,  //
      0x50, AddressOf("kernel"), 0, 0,                         //
      0x60, AddressOf("global"), 4, 0};
  ASSERT_OK_AND_ASSIGN(const EntryTable table, ReadEntryTable(AsBytes(words)));
  EXPECT_TRUE(table.requires_unified_memory);
  ASSERT_EQ(table.entries.size(), 2);
  EXPECT_EQ(table.entries[0].kind, Entry::Kind::kKernel);
  EXPECT_EQ(table.entries[1].name, "global");
}

TEST(EntryTableTest, ReadsTheNewLayoutAndSkipsOtherLanguages) {
  const uint64_t words[] = {
      0, 0x0002'0001,   0x40, AddressOf("cuda"),     0, 0, 0,  //
      0, 0x8'0001'0001, 0x50, AddressOf("function"), 8, 0, 0};
  ASSERT_OK_AND_ASSIGN(const EntryTable table, ReadEntryTable(AsBytes(words)));
  ASSERT_EQ(table.entries.size(), 1);
  EXPECT_EQ(table.entries[0].kind, Entry::Kind::kIndirectFunction);
  EXPECT_EQ(table.entries[0].address, 0x50);
}

TEST(EntryTableTest, RefusesALaterLayout) {
  const uint64_t later[] = {0, 0x0001'0002, 0x50, AddressOf("kernel"), 0, 0, 0};
  EXPECT_THAT(ReadEntryTable(AsBytes(later)), FailsWith("version 2"));
  const uint64_t longer[] = {0, 0x0001'0001, 0x50, AddressOf("kernel"),
                             0, 0,           0,    0};
  EXPECT_THAT(ReadEntryTable(AsBytes(longer)), FailsWith("unknown size"));
}

TEST(MapNameTest, DropsSectionsButNotSubscripts) {
  EXPECT_EQ(FirstField(";s.p[2:10];a.c;11;70;;"), "s.p[2:10]");
  EXPECT_EQ(FirstField(";unknown;unknown;0;0;;"), "");
  EXPECT_EQ(WithoutSections("a[0:n[1]][:]"), "a");
  EXPECT_EQ(WithoutSections("rows[i][0:n]"), "rows[i]");
}

TEST(MapNameTest, TellsFlangsOrderFromClangs) {
  const auto read = [](const char* text) {
    const MapName name = MapName::Of(text);
    return std::string(name.variable) + (name.is_fortran ? " of " : " in ") +
           std::string(name.file);
  };
  EXPECT_EQ(read(";s.p[2:10];a.c;11;70;;"), "s.p in a.c");
  EXPECT_EQ(read(";s.p;<stdin>;1;7;;"), "s.p in <stdin>");
  EXPECT_EQ(read(";x;Makefile;1;7;;"), "x in Makefile");
  EXPECT_EQ(read(";unknown;unknown;0;0;;"), " in ");
  EXPECT_EQ(read(";/src/a.f90;grid%u(1:n,:);4;2;;"), "grid%u of /src/a.f90");
  EXPECT_EQ(read(";a.F;grids(2);4;2;;"), "grids(2) of a.F");
  EXPECT_EQ(read(";a.f90;unknown;4;2;;"), " of a.f90");
  EXPECT_EQ(read(";a.c"), "a.c in ");
}

}  // namespace
}  // namespace omprr::omp
