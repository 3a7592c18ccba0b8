#include "runtime/omp/geometry.h"

#include "absl/strings/str_cat.h"
#include "gtest/gtest.h"

namespace omprr::omp {
namespace {

using Mode = KernelEnvironment::Mode;

struct Case {
  Mode mode = Mode::kSpmd;
  int teams = 0;
  uint32_t threads = 0;
  uint64_t trips = 0;
  std::vector<std::string> environment;
  const char* backend = "cuda";
  uint32_t warp_size = 32;
  bool is_from_llvm_23 = false;
  bool is_from_amdclang = false;
};

std::string Chosen(const Case& c) {
  pb::Device device;
  device.set_backend(c.backend);
  device.mutable_limits()->set_warp_size(c.warp_size);
  device.mutable_limits()->set_max_threads(1024);
  device.mutable_limits()->set_max_blocks(65535);
  device.mutable_limits()->set_compute_units(110);
  pb::Clauses clauses;
  clauses.set_teams(c.teams);
  clauses.set_threads(c.threads);
  clauses.set_trip_count(c.trips);
  const pb::Geometry geometry =
      ChooseGeometry({.mode = c.mode,
                      .is_from_llvm_23 = c.is_from_llvm_23,
                      .is_from_amdclang = c.is_from_amdclang},
                     clauses, device, Settings::Read(c.environment));
  return absl::StrCat(geometry.blocks(), "x", geometry.threads());
}

TEST(GeometryTest, SpreadsAShortLoopOverMoreBlocks) {
  EXPECT_EQ(Chosen({.trips = 129}), "5x32");
  EXPECT_EQ(Chosen({.trips = 3200 * 40}), "2000x64");
  EXPECT_EQ(Chosen({.trips = 1 << 30}), "3200x128");
  EXPECT_EQ(Chosen({.threads = 100, .trips = 129}), "2x100");
}

TEST(GeometryTest, GivesAGenericKernelAWarpForItsMainThread) {
  EXPECT_EQ(Chosen({.mode = Mode::kGeneric, .threads = 64, .trips = 7}),
            "7x96");
  EXPECT_EQ(Chosen({.mode = Mode::kGenericSpmd, .threads = 64, .trips = 7}),
            "7x64");
  EXPECT_EQ(Chosen({.mode = Mode::kGeneric,
                    .threads = 64,
                    .backend = "hsa",
                    .warp_size = 64}),
            "440x128");
  EXPECT_EQ(Chosen({.mode = Mode::kGeneric,
                    .threads = 64,
                    .backend = "hsa",
                    .warp_size = 32}),
            "440x96");
}

TEST(GeometryTest, KeepsWithinTheDevicesLimits) {
  EXPECT_EQ(Chosen({.teams = 1 << 20, .threads = 5000}), "65535x1024");
  EXPECT_EQ(Chosen({.teams = -1}), "1x128");
  EXPECT_EQ(Chosen({.mode = Mode::kBare, .teams = 70000, .threads = 3}),
            "70000x3");
  EXPECT_EQ(Chosen({.mode = Mode::kNoLoop, .trips = 128 << 17}), "131072x128");
}

TEST(GeometryTest, FollowsTheEnvironment) {
  EXPECT_EQ(
      Chosen({.environment = {"OMP_NUM_TEAMS=9", "OMP_TEAMS_THREAD_LIMIT=40"}}),
      "9x40");
  EXPECT_EQ(
      Chosen({.trips = 128 * 5000,
              .environment =
                  {"LIBOMPTARGET_REUSE_BLOCKS_FOR_HIGH_TRIP_COUNT=false"}}),
      "5000x128");
}

TEST(GeometryTest, Llvm23LimitsTheThreadsOfAnAmdGrid) {
  Case limited = {.environment = {"OMP_NUM_TEAMS=9"}, .backend = "hsa"};
  EXPECT_EQ(Chosen(limited), "9x256");
  limited.is_from_llvm_23 = true;
  EXPECT_EQ(Chosen(limited), "36x256");
  limited.backend = "cuda";
  EXPECT_EQ(Chosen(limited), "9x128");
}

TEST(GeometryTest, Llvm23LeavesOutSharedMemoryThatDoesNotFit) {
  pb::Device device;
  device.set_backend("cuda");
  pb::Clauses clauses;
  clauses.set_dynamic_shared_bytes(47 << 10);
  clauses.set_shared_fallback(2);
  const auto native = [&](uint64_t in_use) {
    return ChooseGeometry(
               {.is_from_llvm_23 = true, .static_shared_bytes = in_use},
               clauses, device, {})
        .dynamic_shared_bytes();
  };
  EXPECT_EQ(native(1024), 47 << 10);
  EXPECT_EQ(native(1025), 0);
}

TEST(GeometryTest, AmdclangsLoopsCoverEveryIteration) {
  const auto amd = [](Mode mode, int teams, uint64_t trips) {
    return Chosen({.mode = mode,
                   .teams = teams,
                   .trips = trips,
                   .backend = "hsa",
                   .warp_size = 64,
                   .is_from_amdclang = true});
  };
  EXPECT_EQ(amd(Mode::kNoLoop, 4, (256 << 20) + 1), "1048577x256");
  EXPECT_EQ(amd(Mode::kBigJumpLoop, 0, 1000), "4x256");
  EXPECT_EQ(amd(Mode::kBigJumpLoop, 0, 1 << 30), "440x256");
  EXPECT_EQ(amd(Mode::kBigJumpLoop, 7, 1 << 30), "7x256");
  EXPECT_EQ(amd(Mode::kCrossTeamReduction, 0, 1 << 30), "110x256");
}

}  // namespace
}  // namespace omprr::omp
