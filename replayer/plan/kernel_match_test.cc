#include "replayer/plan/kernel_match.h"

#include <vector>

#include "base/status_matchers.h"
#include "gtest/gtest.h"

namespace omprr {
namespace {

using Kernels = std::vector<KernelCandidate>;

KernelCandidate Kernel(const std::string& rest, const std::string& file) {
  return {"__omp_offloading_1_" + rest, file};
}

TEST(MatchKernelTest, TellsStaticFunctionsApartByTheirFiles) {
  const Kernels recorded = {Kernel("a_step_l5", "x.c"),
                            Kernel("b_step_l5", "y.c")};
  const Kernels rebuilt = {Kernel("c_step_l5", "new/y.c"),
                           Kernel("d_step_l5", "new/x.c")};
  EXPECT_EQ(MatchKernel(recorded[0], recorded, rebuilt)->symbol,
            rebuilt[1].symbol);
  EXPECT_EQ(MatchKernel(recorded[1], recorded, rebuilt)->note, "");
  EXPECT_THAT(MatchKernel(recorded[0], recorded, {&rebuilt[0], 1}),
              FailsWith("several source files"));
}

TEST(MatchKernelTest, GoesByOrderWhenOneKernelTakesAnothersLine) {
  const Kernels recorded = {Kernel("a_main_l9", "x.c"),
                            Kernel("a_main_l10", "x.c")};
  const Kernels rebuilt = {Kernel("b_main_l10", "x.c"),
                           Kernel("b_main_l11", "x.c")};
  EXPECT_EQ(MatchKernel(recorded[1], recorded, rebuilt)->symbol,
            rebuilt[1].symbol);
}

TEST(MatchKernelTest, ListsTheCandidatesForAFunctionThatIsGone) {
  const Kernels recorded = {Kernel("a_old_l9", "x.c")};
  EXPECT_THAT(
      MatchKernel(recorded[0], recorded, Kernels{Kernel("b_new_l9", "x.c")}),
      FailsWith("--map-kernel old_l9=NEW, where NEW is one of: new_l9"));
}

}  // namespace
}  // namespace omprr
