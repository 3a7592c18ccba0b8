#include "runtime/simulated_gpus.h"

#include <vector>

#include "gtest/gtest.h"

namespace omprr {
namespace {

std::string Chosen(const std::string& backend,
                   const std::vector<std::string>& built_for,
                   const std::string& recorded_on = "",
                   bool has_xnack = false) {
  std::vector<ImageDescription> images = {{"host", "x86_64"}};
  for (const std::string& architecture : built_for)
    images.push_back({backend, architecture});
  pb::Device recorded;
  recorded.set_architecture(recorded_on);
  return SimulatedArchitecture(backend, images, {&recorded, 1}, has_xnack)
      .value_or("default");
}

TEST(SimulatedGpusTest, KeepsTheDefaultIfItFitsOrNothingDoes) {
  EXPECT_EQ(Chosen("cuda", {"sm_80", "sm_90"}), "default");
  EXPECT_EQ(Chosen("cuda", {"sm_90a"}), "default");
  EXPECT_EQ(Chosen("cuda", {"sm_100"}), "default");
  EXPECT_EQ(Chosen("hsa", {"gfx942", "gfx90a"}), "default");
  EXPECT_EQ(Chosen("hsa", {"gfx1100"}), "default");
  EXPECT_EQ(Chosen("hsa", {}), "default");
}

TEST(SimulatedGpusTest, FollowsTheImages) {
  EXPECT_EQ(Chosen("cuda", {"sm_80"}), "sm_80");
  EXPECT_EQ(Chosen("hsa", {"gfx1100", "gfx942"}), "gfx942:sramecc+:xnack-");
  EXPECT_EQ(Chosen("hsa", {"gfx942"}, "", /*has_xnack=*/true),
            "gfx942:sramecc+:xnack+");
  EXPECT_EQ(Chosen("hsa", {"gfx90a:xnack+"}), "gfx90a:xnack+:sramecc+");
}

TEST(SimulatedGpusTest, PrefersTheRecordedProcessorIfAnImageFitsIt) {
  EXPECT_EQ(Chosen("cuda", {"sm_80", "sm_90"}, "sm_86"), "sm_86");
  EXPECT_EQ(Chosen("hsa", {"gfx90a", "gfx942"}, "gfx942:xnack+"),
            "gfx942:sramecc+:xnack-");
  EXPECT_EQ(Chosen("hsa", {"gfx90a"}, "gfx942:xnack+"), "default");
}

}  // namespace
}  // namespace omprr
