#include "sim/core/check/checker.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <array>
#include <deque>
#include <optional>

#include "sim/core/check/line_table.h"

namespace omprr::sim {
namespace {

using ::testing::ElementsAre;
using ::testing::IsEmpty;
using Kind = checks::Sighting::Kind;
using enum checks::Access::Kind;

constexpr uint64_t kData = 0x10000;
constexpr uint64_t kSize = 4096;
constexpr uint64_t kFlag = 0x90000;
constexpr uint64_t kShared = 0x100000;
constexpr uint64_t kLocal = 0x200000;

// An instruction is its line.
class CheckerTest : public testing::Test {
 protected:
  CheckerTest() {
    session_.variables = {{.address = kData, .size = kSize}};
    session_.vacant = {{kData + kSize, 64}};
  }

  Checker& checker() {
    if (checker_.has_value()) return *checker_;
    checker_.emplace(
        session_, Checker::Machine{
                      .teams = 4,
                      .threads = 64,
                      .shared = {kShared, 256},
                      .local = {kLocal, 256},
                      .locate = [this](const void* instruction) {
                        return checks::Place{
                            "a.c", static_cast<uint32_t>(
                                       static_cast<const char*>(instruction) -
                                       lines_.data())};
                      }});
    for (int i = 0; i < 4; ++i) teams_.push_back(checker_->StartTeam(i));
    return *checker_;
  }

  struct Who {
    int team;
    uint32_t thread;
  };

  void Do(Who who, checks::Access::Kind kind, uint64_t address, int line = 1,
          uint32_t size = 8, bool changes = true) {
    Checker& target = checker();
    target.Observe(teams_[who.team], {.instruction = &lines_[line],
                                      .kind = kind,
                                      .is_update = kind == kAtomicWrite,
                                      .size = size,
                                      .first_thread = who.thread,
                                      .lanes = 1,
                                      .addresses = &address,
                                      .changing_lanes = changes});
  }
  void Fence(Who who) { checker_->Fence(teams_[who.team], who.thread, 1); }
  void Barrier(int team, int line = 9) {
    checker_->Barrier(teams_[team], &lines_[line]);
  }

  std::vector<Kind> Kinds() {
    checker().Finish();
    std::vector<Kind> kinds;
    kinds.reserve(session_.sightings.size());
    for (const checks::Sighting& sighting : session_.sightings)
      kinds.push_back(sighting.kind);
    return kinds;
  }

  std::array<char, 16> lines_ = {};
  checks::Session session_;
  std::optional<Checker> checker_;
  std::deque<Checker::Team> teams_;
};

TEST_F(CheckerTest, NamesBothAccessesOfARace) {
  Do({0, 3}, kWrite, kData + 16, 2);
  Do({1, 5}, kRead, kData + 16, 4);
  ASSERT_THAT(Kinds(), ElementsAre(Kind::kRace));
  const checks::Sighting& race = session_.sightings[0];
  EXPECT_EQ(race.address, kData + 16);
  EXPECT_EQ(std::tuple(race.other.team, race.other.thread,
                       race.other.place.line, race.other.kind),
            std::tuple(0, 3, 2, kWrite));
  EXPECT_EQ(std::tuple(race.access.team, race.access.thread,
                       race.access.place.line, race.access.kind),
            std::tuple(1, 5, 4, kRead));
}

TEST_F(CheckerTest, TheFirstOfManyReadersMayBeTheWriter) {
  for (uint32_t thread = 0; thread < 3; ++thread) Do({0, thread}, kRead, kData);
  Do({0, 0}, kWrite, kData);
  EXPECT_THAT(Kinds(), ElementsAre(Kind::kRace));
}

TEST_F(CheckerTest, ABarrierOrdersOnlyItsTeam) {
  Do({0, 0}, kWrite, kData);
  Barrier(0);
  Barrier(1);
  Do({0, 40}, kRead, kData, 2);
  Do({1, 40}, kRead, kData, 3);
  ASSERT_THAT(Kinds(), ElementsAre(Kind::kRace));
  EXPECT_EQ(session_.sightings[0].access.place.line, 3);
}

TEST_F(CheckerTest, AWarpBarrierOrdersOnlyItsWarp) {
  Do({0, 0}, kWrite, kData);
  checker_->WarpBarrier(teams_[0], 0);
  checker_->WarpBarrier(teams_[0], 32);
  Do({0, 1}, kRead, kData, 2);
  Do({0, 33}, kRead, kData, 3);
  ASSERT_THAT(Kinds(), ElementsAre(Kind::kRace));
  EXPECT_EQ(session_.sightings[0].access.thread, 33);
}

TEST_F(CheckerTest, NeighbouringBytesDoNotRace) {
  Do({0, 0}, kWrite, kData, 1, 8);
  Barrier(0);
  for (uint32_t i = 0; i < 8; ++i) Do({0, i}, kWrite, kData + i, 2, 1);
  Do({1, 0}, kWrite, kData + 8, 3, 2);
  EXPECT_THAT(Kinds(), IsEmpty());
}

TEST_F(CheckerTest, ANarrowAccessRacesWithAWideOne) {
  Do({0, 0}, kWrite, kData + Shadow::kPageSize - 8, 1, 16);
  Do({0, 1}, kRead, kData + Shadow::kPageSize + 5, 2, 1);
  EXPECT_THAT(Kinds(), ElementsAre(Kind::kRace));
}

TEST_F(CheckerTest, AtomicsRaceOnlyWithPlainAccesses) {
  Do({0, 0}, kAtomicWrite, kData);
  Do({1, 0}, kAtomicWrite, kData);
  Do({2, 0}, kAtomicRead, kData);
  Do({3, 0}, kRead, kData, 2);
  ASSERT_THAT(Kinds(), ElementsAre(Kind::kRace));
  EXPECT_EQ(session_.sightings[0].access.team, 3);
}

TEST_F(CheckerTest, AtomicsWithoutFencesOrderNothing) {
  Do({0, 0}, kWrite, kData);
  Do({0, 0}, kAtomicWrite, kFlag);
  Do({1, 0}, kAtomicWrite, kFlag);
  Do({1, 0}, kRead, kData);
  EXPECT_THAT(Kinds(), ElementsAre(Kind::kRace));
}

TEST_F(CheckerTest, OrderPassesThroughThreadsAndBarriers) {
  Do({0, 7}, kWrite, kData);
  Barrier(0);
  Fence({0, 0});
  Do({0, 0}, kAtomicWrite, kFlag);
  Do({1, 0}, kAtomicRead, kFlag);
  Fence({1, 0});
  // Here the fence comes after the write, as Clang has it.
  Do({1, 0}, kWrite, kData + 8);
  Do({1, 0}, kAtomicWrite, kFlag + 8);
  Fence({1, 0});
  Do({2, 0}, kAtomicRead, kFlag + 8);
  Barrier(2);
  Do({2, 9}, kWrite, kData, 1, 16);
  EXPECT_THAT(Kinds(), IsEmpty());
}

TEST_F(CheckerTest, AReleaseCoversNothingLater) {
  Do({0, 0}, kRead, kData + 8);
  Fence({0, 0});
  Do({0, 0}, kAtomicWrite, kFlag);
  Do({0, 0}, kWrite, kData);
  Do({1, 0}, kAtomicRead, kFlag);
  Fence({1, 0});
  Do({1, 0}, kRead, kData);
  EXPECT_THAT(Kinds(), ElementsAre(Kind::kRace));
}

TEST_F(CheckerTest, StoringOneValueIsMilder) {
  Do({0, 0}, kWrite, kData);
  Do({0, 1}, kWrite, kData, 1, 8, /*changes=*/false);
  Do({0, 2}, kRead, kData, 2);
  EXPECT_THAT(Kinds(), ElementsAre(Kind::kSameValueRace, Kind::kRace));
}

TEST_F(CheckerTest, EachTeamHasItsOwnMemoryAndEachThreadItsStack) {
  Do({0, 0}, kWrite, kShared);
  Do({1, 0}, kWrite, kShared);
  Do({0, 0}, kWrite, kLocal);
  Do({0, 1}, kWrite, kLocal);
  EXPECT_THAT(Kinds(), IsEmpty());
}

TEST_F(CheckerTest, TheRuntimesWritesAreThoseOnLinesWithBarriers) {
  Do({0, 0}, kWrite, kShared, 9);
  Do({0, 1}, kRead, kShared, 2);
  Do({0, 0}, kWrite, kShared + 8, 3);
  Do({0, 1}, kRead, kShared + 8, 2);
  Barrier(0, 9);
  ASSERT_THAT(Kinds(), ElementsAre(Kind::kRace));
  EXPECT_EQ(session_.sightings[0].address, 8);
}

TEST_F(CheckerTest, AWriteClearsTheMarksOfItsBytes) {
  session_.variables[0].marks.assign(kSize, checks::kUnwritten);
  Do({0, 0}, kWrite, kData, 1, 4);
  Do({0, 0}, kRead, kData, 2, 4);
  Do({0, 0}, kRead, kData, 3, 8);
  ASSERT_THAT(Kinds(), ElementsAre(Kind::kUnwrittenRead));
  EXPECT_EQ(session_.sightings[0].address, kData + 4);
}

TEST_F(CheckerTest, AWriteThatIsReadIsNotLost) {
  session_.variables[0].marks.assign(kSize, checks::kDropped);
  for (const uint64_t address : {kData, kData + 8}) {
    Do({0, 0}, kRead, address);
    Do({0, 0}, kWrite, address);
  }
  Do({0, 0}, kRead, kData);
  ASSERT_THAT(Kinds(), ElementsAre(Kind::kUnreadWrite));
  EXPECT_EQ(session_.sightings[0].address, kData + 8);
}

TEST_F(CheckerTest, FindsAnAccessThatIsPartlyOutside) {
  Do({0, 0}, kRead, kData + kSize - 8, 1, 16);
  Do({0, 0}, kRead, kFlag, 2);
  ASSERT_THAT(Kinds(), ElementsAre(Kind::kStray));
  EXPECT_EQ(session_.sightings[0].address, kData + kSize);
}

TEST_F(CheckerTest, NamesTheVariableThatALoopLeaves) {
  session_.variables = {{kData + 64, 64, true}, {kData, 64, true}};
  for (uint32_t i = 6; i < 10; ++i) Do({0, i}, kRead, kData + uint64_t{8} * i);
  ASSERT_THAT(Kinds(), ElementsAre(Kind::kSpill));
  EXPECT_EQ(session_.sightings[0].variable, 1);
}

TEST(LineTableTest, FallsBackOnTheProgramsLastLine) {
  const LineTable table({"/src/a.c", "/usr/include/c++/12/complex"},
                        {{0, 0, 5, false},
                         {8, 0, 0, false},
                         {16, 1, 900, false},
                         {24, 1, 900, true},
                         {24, 1, 30, false},
                         {32, 1, 30, true}});
  EXPECT_EQ(Describe(table.PlaceAt(4)), "a.c:5");
  EXPECT_EQ(Describe(table.PlaceAt(8)), "near a.c:5");
  EXPECT_EQ(Describe(table.PlaceAt(20)), "near a.c:5");
  EXPECT_EQ(Describe(table.PlaceAt(24)), "complex:30");
  EXPECT_EQ(Describe(table.PlaceAt(32)), "");
  EXPECT_THAT(LineTable::Read("no ELF file").rows(), IsEmpty());
}

TEST_F(CheckerTest, TheLoadThatStartsACompareAndSwapIsAtomic) {
  for (const int team : {0, 1}) {
    Do({team, 0}, kRead, kData, 1);
    checker().Observe(teams_[team], {.instruction = &lines_[2],
                                     .kind = kAtomicWrite,
                                     .is_update = true,
                                     .compares_first = true,
                                     .size = 8,
                                     .first_thread = 0,
                                     .lanes = 1,
                                     .addresses = &kData});
  }
  Do({2, 0}, kRead, kData, 3);
  checker().Finish();
  ASSERT_EQ(session_.sightings.size(), 1);
  EXPECT_EQ(session_.sightings[0].access.place.line, 3);
}

TEST(PlaceOfFaultTest, TakesTheFirstUseOnlyForALoadWithNoStatement) {
  const std::vector<checks::Place> uses = {{"a.c", 7}, {"a.c", 9}};
  EXPECT_EQ(PlaceOfFault({"a.c", 7}, uses, "main_l7").line, 9);
  EXPECT_EQ(PlaceOfFault({"a.c", 8, true}, uses, "main_l7").line, 9);
  EXPECT_EQ(PlaceOfFault({"a.c", 8}, uses, "main_l7").line, 8);
  EXPECT_EQ(PlaceOfFault({"a.c", 7}, {}, "main_l7").line, 7);
}

}  // namespace
}  // namespace omprr::sim
