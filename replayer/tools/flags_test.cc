#include "replayer/tools/flags.h"

#include "absl/strings/str_join.h"
#include "base/status_matchers.h"
#include "gtest/gtest.h"

namespace omprr {
namespace {

using testing::HasSubstr;
using testing::Not;

std::string Line(const FlagsRequest& request,
                 const ToolchainFolders& folders = {"/llvm", "/nvptx", "/cuda",
                                                    "/rocm"}) {
  const auto flags = ClangFlags(request, folders);
  return flags.ok() ? absl::StrJoin(*flags, " ") : flags.status().ToString();
}

TEST(FlagsTest, TheCpuNeedsNothingOfAGpuVendor) {
  EXPECT_EQ(Line({"host"}),
            "-g -fstandalone-debug -fopenmp "
            "-fopenmp-targets=x86_64-pc-linux-gnu --start-no-unused-arguments "
            "-Wl,-rpath,/llvm --end-no-unused-arguments");
}

TEST(FlagsTest, EveryTargetAtOnce) {
  EXPECT_EQ(
      Line({.targets = "gfx90a:xnack+,sm_90,host,sm_80", .reproducible = true}),
      "-g -fstandalone-debug -fopenmp "
      "-fopenmp-targets=x86_64-pc-linux-gnu,nvptx64-nvidia-cuda,"
      "amdgcn-amd-amdhsa "
      "-Xopenmp-target=nvptx64-nvidia-cuda --offload-arch=sm_90 "
      "-Xopenmp-target=nvptx64-nvidia-cuda --offload-arch=sm_80 "
      "-Xopenmp-target=amdgcn-amd-amdhsa --offload-arch=gfx90a:xnack+ "
      "-Wno-unsupported-target-opt --cuda-path=/cuda "
      "--libomptarget-nvptx-bc-path=/nvptx --rocm-device-lib-path=/rocm "
      "-ffp-contract=off -D__nv_sqrtf=__nv_fsqrt_rn "
      "--start-no-unused-arguments -Wl,-rpath,/llvm -Wl,--opt-level=O2 "
      "--end-no-unused-arguments");
}

TEST(FlagsTest, BitwiseIsReproducibleWithOneMoreFlag) {
  EXPECT_THAT(
      Line({.targets = "host", .bitwise_config = "/b.cfg"}),
      HasSubstr(
          " -ffp-contract=off -D__nv_sqrtf=__nv_fsqrt_rn --config=/b.cfg "));
}

TEST(FlagsTest, CaseSpacesAliasesAndRepeatsChangeNothing) {
  EXPECT_EQ(Line({" SM_90 ,cpu,sm_90,host"}), Line({"host,sm_90"}));
}

TEST(FlagsTest, AMissingFolderIsLeftToClang) {
  const std::string line = Line({"host,sm_90,gfx90a"}, {});
  EXPECT_THAT(line, HasSubstr("--offload-arch=gfx90a"));
  EXPECT_THAT(line, Not(HasSubstr("path")));
}

TEST(FlagsTest, OnlyClang19GetsTheLinkersLevel) {
  EXPECT_THAT(Line({"gfx90a"}, {.clang_version = 22}),
              Not(HasSubstr("--opt-level")));
}

TEST(UserCompilerTest, ReadsEachVendorsBanner) {
  const auto read = [](std::string_view banner) {
    const auto compiler = UserCompiler::FromBanner(banner);
    return compiler ? std::to_string(compiler->version) + compiler->root
                    : "none";
  };
  EXPECT_EQ(read("Debian clang version 22.1.8 (1~deb12u1)\nTarget: "
                 "x86_64-pc-linux-gnu\nInstalledDir: /usr/lib/llvm-22/bin\n"),
            "22/usr/lib/llvm-22");
  EXPECT_EQ(
      read("AMD clang version 19.0.0git (roc-6.4.3)\nInstalledDir: /opt/my "
           "rocm/lib/llvm/bin\nConfiguration file: /opt/bin/clang.cfg\n"),
      "19/opt/my rocm/lib/llvm");
  EXPECT_EQ(read("gcc (Debian 12.2.0-14) 12.2.0\n"), "none");
}

TEST(FlagsTest, RefusesWhatIsNoTarget) {
  for (const std::string name :
       {"", "cuda", "offload", "sm_", "sm_9", "sm_xx", "gfx90a;ls", "x86"}) {
    EXPECT_THAT(ClangFlags({"host," + name}, {}),
                FailsWith("unknown target '" + name + "'; use host, "));
  }
}

}  // namespace
}  // namespace omprr
