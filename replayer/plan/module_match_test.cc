#include "replayer/plan/module_match.h"

#include "base/status_matchers.h"

namespace omprr {
namespace {

const KernelOrigin kLibrary = {"lib/solver.c", "/old/libb.so.1", true};
const KernelOrigin kProgram = {"app/kernels.c", "/old/app", false};

bool IsSame(const KernelOrigin& recorded, const KernelOrigin& found,
            const std::vector<KernelOrigin>& rivals = {}) {
  return CheckSameModule(recorded, rivals, found).ok();
}

TEST(ModuleMatchTest, AcceptsARebuildUnderAnyName) {
  EXPECT_TRUE(IsSame(kProgram, {"/else/renamed.c", "/new/a.out", false}));
  EXPECT_TRUE(IsSame(kLibrary, {"lib/solver.c", "libc2.so", true}, {kProgram}));
  EXPECT_TRUE(IsSame(kLibrary, {"moved.c", "/new/libb.so.2", true}));
  EXPECT_TRUE(IsSame(kLibrary, {"", "kernel.ptx", std::nullopt}));
}

TEST(ModuleMatchTest, RefusesTheProgramThatLinksTheLibrary) {
  EXPECT_THAT(CheckSameModule(kLibrary, {},
                              {"lib/solver.c", "app", false, {"libb.so.1"}}),
              FailsWith("give --image the new libb.so.1"));
}

TEST(ModuleMatchTest, RefusesAKernelThatIsMoreLikeAnother) {
  const KernelOrigin found = {"x/kernels.c", "/new/libb.so", true};
  EXPECT_FALSE(
      IsSame(kLibrary, found, {{"x/kernels.c", "/old/liba.so", true}}));
  EXPECT_FALSE(IsSame(kProgram, {"lib/kernels.c", "/new/libb.so", true}));
}

TEST(ModuleMatchTest, FollowsCodeThatWasLinkedIntoTheProgram) {
  EXPECT_TRUE(IsSame(kLibrary, {"/new/lib/solver.c", "/new/app", false}));
}

}  // namespace
}  // namespace omprr
