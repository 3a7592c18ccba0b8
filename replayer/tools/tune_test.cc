#include <gtest/gtest.h>

#include "absl/strings/str_cat.h"
#include "replayer/tools/ranking.h"
#include "replayer/tools/sweep.h"

namespace omprr {
namespace {

using Values = std::vector<ClauseValue>;

std::string Sweep(const SweepLimits& limits, const Values& teams = {},
                  const Values& threads = {}) {
  const auto sweep = PlanSweep(limits, teams, threads);
  std::string text;
  for (const auto& [count, width] : sweep.value())
    absl::StrAppend(&text, count.value_or(0), "x", width.value_or(0), " ");
  return text;
}

TEST(Sweep, ParsesLists) {
  EXPECT_EQ(ParseClauseValues("2-4,recorded,2147483647").value(),
            (Values{2, 3, 4, std::nullopt, 2147483647}));
  EXPECT_EQ(ParseClauseValues("1-4096").value().size(), 4096u);
  for (const char* list : {"", "0", "-1", "1,", "4-2", "1-", "1-2-3", "010",
                           "+1", "2147483648", "1-4097", "1-4096,recorded"}) {
    EXPECT_FALSE(ParseClauseValues(list).ok()) << list;
  }
}

TEST(Sweep, FitsTheProcessors) {
  EXPECT_EQ(Sweep({.units = 6}), "1x1 2x1 4x1 6x1 1x2 2x2 3x2 1x4 1x6 ");
  EXPECT_EQ(Sweep({.units = 6}, {2, 8, 2}), "2x1 2x2 2x3 8x1 ");
  EXPECT_EQ(Sweep({.units = 2, .can_vary_teams = false}), "0x1 0x2 ");
  EXPECT_EQ(Sweep({}, {std::nullopt}, {std::nullopt}), "");
}

TEST(Sweep, GivesAGpuNoIdleTeams) {
  EXPECT_EQ(Sweep({.units = 100,
                   .warp_size = 32,
                   .least_threads = 32,
                   .most_threads = 96,
                   .trip_count = 9600}),
            "0x32 100x32 200x32 300x32 0x64 100x64 150x64 0x96 100x96 ");
  EXPECT_EQ(Sweep({.units = 2, .warp_size = 64}, {}, {256}),
            "0x256 2x256 4x256 8x256 16x256 32x256 64x256 ");
}

TEST(Timing, InterpolatesQuartiles) {
  const Timing timing = Timing::Of({400, 100, 9000, 200});
  EXPECT_EQ(timing.least, 100u);
  EXPECT_EQ(timing.lower_quartile, 175u);
  EXPECT_EQ(timing.median, 300u);
  EXPECT_EQ(timing.upper_quartile, 2550u);
  EXPECT_EQ(timing.most, 9000u);
  EXPECT_EQ(Timing::Of({7}).upper_quartile, 7u);
}

Measurement Timed(ClauseValue teams, std::vector<uint64_t> runs,
                  pb::Verdict verdict = pb::IDENTICAL) {
  pb::Judgement judgement;
  judgement.set_verdict(verdict);
  return {.configuration = {teams},
          .judgement = judgement,
          .timing = Timing::Of(std::move(runs))};
}

// The teams of the ranked ones, in order, with a star for the recommendation.
std::string Ranked(std::vector<Measurement> measurements) {
  Rank(measurements);
  std::string text;
  for (const Measurement& m : measurements) {
    if (m.rank) absl::StrAppend(&text, m.configuration.teams.value_or(0));
    if (m.recommended) text += '*';
  }
  return text;
}

TEST(Rank, GoesByTheMedian) {
  std::vector<Measurement> all = {Timed({}, {100}), Timed(1, {1, 60, 60}),
                                  Timed(2, {50, 50, 50, 50, 900})};
  EXPECT_EQ(Ranked(all), "2*10");
  Rank(all);
  EXPECT_EQ(all[0].speedup, 2);
}

TEST(Rank, KeepsTheRecordedClausesAgainstNoise) {
  const Measurement recorded = Timed({}, {80, 100, 120});
  EXPECT_EQ(Ranked({recorded, Timed(1, {70, 80, 110})}), "10*");
  EXPECT_EQ(Ranked({recorded, Timed(1, {70, 80, 110}), Timed(2, {85})}),
            "12*0");
}

TEST(Rank, LeavesOutWhatIsNotSound) {
  Measurement expected = Timed(1, {1}, pb::DIFFERENT);
  expected.judgement.set_expected(true);
  Measurement overruled = Timed(2, {1});
  overruled.no_effect = "overruled";
  std::vector<Measurement> all = {Timed({}, {1}, pb::FAILED), expected,
                                  overruled, Timed(3, {1}, pb::INCOMPLETE),
                                  Timed(4, {1}, pb::NONDETERMINISTIC)};
  EXPECT_EQ(Ranked(all), "");
  all.push_back(Timed(5, {900}, pb::WITHIN_TOLERANCE));
  EXPECT_EQ(Ranked(all), "5*");
}

}  // namespace
}  // namespace omprr
