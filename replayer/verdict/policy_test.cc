#include "replayer/verdict/policy.h"

#include "absl/strings/str_replace.h"
#include "base/status_matchers.h"

namespace omprr {
namespace {

class PolicyTest : public testing::Test {
 protected:
  PolicyTest() {
    kernel_.set_symbol("__omp_offloading_1_2_solve_l90");
    kernel_.set_file("src/solver.c");
    device_.set_backend("cuda");
    device_.set_architecture("sm_90");
  }

  static Policy Parse(std::string_view text) {
    return Policy::Parse(text, "p.txt").value();
  }

  pb::Kernel kernel_;
  pb::Device device_;
  const Policy::Subject subject_ = {kernel_, device_};
};

TEST_F(PolicyTest, ALaterToleranceReplacesAllOfAnEarlierOne) {
  Policy policy = Parse(R"(rule { absolute: 100 nans_equal: true }
                           rule { variable: "y" ulp: 1 })");
  const Tolerance tight = policy.For(subject_, "y").tolerance;
  EXPECT_EQ(tight.ulp, 1);
  EXPECT_EQ(tight.absolute, std::nullopt);
  EXPECT_TRUE(tight.nans_equal);
  EXPECT_EQ(policy.For(subject_, "x").tolerance.absolute, 100);
}

TEST_F(PolicyTest, ARuleWithoutLimitsKeepsTheEarlierOnes) {
  Policy policy = Parse(R"(rule { ulp: 4 } rule { type: "float" })");
  EXPECT_EQ(policy.For(subject_, "y").tolerance.ulp, 4);
  EXPECT_EQ(policy.TypeOf(subject_, "y")->size, 4);
}

TEST_F(PolicyTest, ReadsEveryKindOfLineEnd) {
  for (const char* end : {"\n", "\r\n", "\r"}) {
    const auto saved = [&](std::string_view text) {
      return "\xef\xbb\xbf" + absl::StrReplaceAll(text, {{"\n", end}});
    };
    EXPECT_EQ(Parse(saved("# why\nrule { ulp: 3 } # so\nrule { ulp: 2 }"))
                  .For(subject_, "y")
                  .tolerance.ulp,
              2);
    EXPECT_THAT(Policy::Parse(saved("# why\n\nrule { skip: true }"), "p.txt"),
                FailsWith("p.txt:3:8: add a `reason`"));
  }
}

TEST_F(PolicyTest, SkipsOnlyWhatItNames) {
  Policy policy = Parse(R"(rule { kernel: "solver.c:9" skip: true reason: "a" }
                           rule { device: "hsa" skip: true reason: "b" })");
  EXPECT_EQ(policy.Skips(subject_), std::nullopt);
  EXPECT_EQ(policy.UnusedRules().size(), 2);
  EXPECT_EQ(Parse(R"(rule { kernel: "solver.c:90" skip: true reason: "a" })")
                .Skips(subject_),
            "a");
}

TEST_F(PolicyTest, APositionCountsTheKernelsOfOneFunction) {
  Policy policy =
      Parse("rule { position: 2 ulp: 2 } rule { position: 1 ulp: 1 }");
  EXPECT_EQ(policy.For(subject_, "y").tolerance.ulp, std::nullopt);
  policy.Introduce(kernel_, {"__omp_offloading_1_2_solve_l100",
                             "__omp_offloading_1_2_solve_l9", kernel_.symbol(),
                             "__omp_offloading_1_2_other_l1",
                             "__omp_offloading_1_3_solve_l1"});
  EXPECT_EQ(policy.For(subject_, "y").tolerance.ulp, 2);
}

TEST_F(PolicyTest, SaysWhereAMistakeIs) {
  EXPECT_THAT(Policy::Parse("rule { absolute: -1 }", "p"),
              FailsWith("p:1:8: a tolerance must be finite"));
  EXPECT_THAT(Policy::Parse("rule { ulps: 1 }", "p"), FailsWith("ulps"));
  EXPECT_THAT(Policy::Parse("\xff\xfer", "p"), FailsWith("save it as UTF-8"));
}

}  // namespace
}  // namespace omprr
