// What a user steers and watches a simulator with: settings, injected failures,
// seeds and the launch log.

#include <gtest/gtest.h>

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <string>
#include <vector>

#include "sim/core/fault_injector.h"
#include "sim/core/launch_log.h"
#include "sim/core/schedule.h"
#include "sim/core/settings.h"

namespace omprr::sim {
namespace {

absl::StatusOr<Settings> SettingsWith(const char* name, const char* value) {
  setenv(name, value, 1);
  absl::StatusOr<Settings> settings = Settings::FromEnvironment("CUDA");
  unsetenv(name);
  return settings;
}

TEST(SettingsTest, ReadsNumbersSizesAndItsOwnBackend) {
  EXPECT_EQ(SettingsWith("OMPRR_SIM_SEED", "42")->seed, 42);
  EXPECT_EQ(SettingsWith("OMPRR_SIM_SEED", "")->seed, 0);
  EXPECT_EQ(SettingsWith("OMPRR_SIM_MEMORY_LIMIT", "3M")->memory_limit,
            3 << 20);
  EXPECT_EQ(SettingsWith("OMPRR_SIM_CUDA_DEVICES", "3")->device_count, 3);
  EXPECT_EQ(SettingsWith("OMPRR_SIM_HSA_DEVICES", "3")->device_count, 1);
}

TEST(SettingsTest, BadValueIsAnErrorThatNamesTheVariable) {
  for (const auto& [name, value] :
       {std::pair{"OMPRR_SIM_SEED", "-1"},
        {"OMPRR_SIM_CUDA_DEVICES", "17"},
        {"OMPRR_SIM_REFUSE_ADDRESSES", "yes"},
        {"OMPRR_SIM_MEMORY_LIMIT", "99999999999999G"}}) {
    const absl::Status status = SettingsWith(name, value).status();
    EXPECT_TRUE(status.message().starts_with(name)) << status;
  }
}

TEST(FaultInjectorTest, CountsEachFunctionsCalls) {
  FaultInjector injector = FaultInjector::Parse("a:2,b:3+=7,c").value();
  const auto codes = [&](const char* function) {
    std::vector<int> results(4);
    for (int& result : results)
      result = injector.OnCall(function, 9).value_or(0);
    return results;
  };
  EXPECT_EQ(codes("a"), (std::vector{0, 9, 0, 0}));
  EXPECT_EQ(codes("b"), (std::vector{0, 0, 7, 7}));
  EXPECT_EQ(codes("c"), (std::vector{9, 9, 9, 9}));
  EXPECT_EQ(codes("d"), (std::vector{0, 0, 0, 0}));
}

TEST(FaultInjectorTest, RefusesMalformedRules) {
  for (const char* rule : {"a:0", "a:x", ":1", "a=0", "a:1=b"}) {
    EXPECT_TRUE(absl::IsInvalidArgument(FaultInjector::Parse(rule).status()))
        << rule;
  }
}

std::vector<uint64_t> BlockOrder(uint64_t seed, uint64_t count) {
  Schedule schedule(seed, count);
  std::vector<uint64_t> order;
  while (schedule.has_blocks_to_start()) order.push_back(schedule.StartBlock());
  return order;
}

TEST(ScheduleTest, SeedGivesARepeatablePermutation) {
  EXPECT_EQ(BlockOrder(0, 4), (std::vector<uint64_t>{0, 1, 2, 3}));
  EXPECT_EQ(BlockOrder(1, 100), BlockOrder(1, 100));
  EXPECT_NE(BlockOrder(1, 100), BlockOrder(2, 100));
  for (const uint64_t count : {1, 2, 3, 17, 3200}) {
    std::vector<uint64_t> order = BlockOrder(5, count);
    std::ranges::sort(order);
    EXPECT_EQ(order, BlockOrder(0, count));
  }
}

TEST(ScheduleTest, BlocksStartInRoughlyRisingOrder) {
  constexpr uint64_t kGroup = Schedule::kBlocksShuffledTogether;
  const std::vector<uint64_t> order = BlockOrder(3, 3200);
  for (uint64_t i = 0; i < order.size(); ++i) {
    ASSERT_EQ(order[i] / kGroup, i / kGroup);
  }
  EXPECT_FALSE(std::is_sorted(order.end() - 100, order.end()));
}

TEST(ScheduleTest, AfterAStallTheLowestBlockIsAlwaysRunning) {
  Schedule schedule(3, 1000);
  ASSERT_GT(schedule.StartBlock(), 2);
  schedule.NoteStall();
  for (uint64_t lowest = 0; lowest < 3; ++lowest) {
    EXPECT_EQ(schedule.StartBlock(), lowest);
    const uint64_t other = schedule.StartBlock();
    EXPECT_GT(other, 3);
    schedule.EndBlock(other);
    schedule.EndBlock(lowest);
  }
}

TEST(LaunchLogTest, ShowsPointersAndSmallContentsWithoutAddresses) {
  DeviceMemory memory({});
  const uint64_t large = memory.Allocate(0, 1000).value();
  const uint64_t image = memory.Allocate(0, 16, RegionKind::kModule).value();
  memory.AddSymbol("written", image, 4);
  memory.AddSymbol("untouched", image + 8, 8);
  const uint64_t words[] = {5, large + 24};
  const uint64_t pair = memory.Allocate(0, sizeof(words)).value();
  const auto bytes = std::as_bytes(std::span(words));
  ASSERT_TRUE(memory.Write(0, pair, bytes).ok());
  ASSERT_TRUE(memory.Write(0, image, bytes.first(4)).ok());

  const std::string path = testing::TempDir() + "log.jsonl";
  const LaunchLogEntry entry(
      path,
      {.backend = "cuda",
       .kernel = "k",
       .grid = {2, 1, 1},
       .block = {32, 1, 1},
       .parameters = {{.bytes = std::as_bytes(std::span(&pair, 1))},
                      {.bytes = bytes.first(2)}},
       .globals = memory.SymbolsIn(image, 16)},
      memory);
  ASSERT_TRUE(
      entry.Finish({"ex2.approx.f32"}, absl::AbortedError("trap")).ok());

  std::string line;
  std::getline(std::ifstream(path), line);
  char address[32];
  std::snprintf(address, sizeof(address), "0x%016lx", pair);
  EXPECT_EQ(
      line,
      R"({"backend":"cuda","block":[32,1,1],"device":0,)"
      R"("globals":{"written":["0x00000005"]},"grid":[2,1,1],)"
      R"("kernel":"k","parameters":[{"contents":["0x0000000000000005",)"
      R"({"kind":"allocation","offset":24,"size":1000}],)"
      R"("pointer":{"kind":"allocation","offset":0,"size":16},"value":")" +
          std::string(address) +
          R"("},{"value":"0x0005"}],"shared_bytes":0,)"
          R"("approximate":["ex2.approx.f32"],"fault":"trap"})");
}

}  // namespace
}  // namespace omprr::sim
