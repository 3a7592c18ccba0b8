#include "replayer/explain/causes/rounding.h"

#include <array>
#include <cmath>

#include "base/bytes.h"
#include "base/status_matchers.h"
#include "replayer/explain/causes/policy_writer.h"
#include "replayer/verdict/difference.h"

namespace omprr {
namespace {

using Values = std::array<double, 3>;

constexpr Values kRecorded = {0, 1e-9, 1000};

pb::Difference DifferenceBy(const Values& errors,
                            const Tolerance& tolerance = {}) {
  static const Type kDouble = {
      .kind = Type::Kind::kFloat, .name = "double", .size = 8};
  Values values = kRecorded;
  for (size_t i = 0; i < values.size(); ++i) values[i] += errors[i];
  DifferenceFinder finder("y", {&kDouble}, sizeof(values), tolerance);
  finder.Compare(0, AsBytes(kRecorded), AsBytes(values));
  return *finder.result();
}

RoundingSpread SpreadOf(const Values& errors) {
  pb::Run run;
  *run.add_differences() = DifferenceBy(errors);
  RoundingSpread spread;
  spread.Add(run);
  return spread;
}

TEST(RoundingSpreadTest, CoversAResidual) {
  EXPECT_TRUE(SpreadOf({2e-16, 0, 0}).Covers(DifferenceBy({5e-17, 0, 0})));
}

TEST(RoundingSpreadTest, LargeValuesDoNotExcuseSmallOnes) {
  const RoundingSpread spread = SpreadOf({0, 1e-24, 1e-12});
  EXPECT_TRUE(spread.Covers(DifferenceBy({0, 2e-24, 2e-12})));
  EXPECT_FALSE(spread.Covers(DifferenceBy({0, 1e-13, 0})));
  EXPECT_FALSE(spread.IsNearMiss(DifferenceBy({0, 1e-13, 0})));
  EXPECT_TRUE(spread.IsNearMiss(DifferenceBy({0, 0, 1e-10})));
  EXPECT_EQ(spread.Describe(DifferenceBy({0, 0, 1e-10})).significant_digits(),
            14);
}

TEST(RoundingSpreadTest, NeverCoversANanOrWhatItDidNotMove) {
  EXPECT_FALSE(SpreadOf({1, 1, 1}).Covers(DifferenceBy({0, NAN, 0})));
  EXPECT_FALSE(RoundingSpread().Covers(DifferenceBy({0, 0, 1e-12})));
}

// The tolerance that a policy gives once it has been written for these errors.
Tolerance WrittenFor(const Values& errors, bool within_rounding = true) {
  const pb::Difference difference = DifferenceBy(errors);
  pb::Kernel kernel;
  kernel.set_symbol("__omp_offloading_1_2_a$b_l7");
  pb::Report::Outcome outcome;
  outcome.mutable_device()->set_backend("hsa");
  pb::Explanation::Variable& variable =
      *outcome.mutable_explanation()->add_variables();
  variable.set_name("y\"");
  variable.set_within_rounding(within_rounding);
  variable.set_scale(difference.scale());
  *variable.mutable_needed() = difference.spreads(0);
  PolicyWriter writer;
  writer.Add(kernel, {}, outcome);
  kernel.set_symbol("__omp_offloading_3_4_a$b_l70");
  return Policy::Parse(writer.Text(), "written")
      .value()
      .For({kernel, outcome.device()}, "y\"")
      .tolerance;
}

TEST(PolicyWriterTest, ChoosesTheLimitThatSuitsTheErrors) {
  EXPECT_EQ(WrittenFor({0, 0, 2e-13}).ulp, 2);
  EXPECT_THAT(WrittenFor({0, 0, 1.23e-9}).relative, testing::Optional(1.3e-12));
  EXPECT_THAT(WrittenFor({5.5e-17, 0, 0}).absolute, testing::Optional(5.6e-17));
}

TEST(PolicyWriterTest, CoversWhatWasSeenAndLittleMore) {
  for (double error = 1e-13; error < 1e-3; error *= 1.7) {
    const Tolerance tolerance = WrittenFor({0, 0, error});
    EXPECT_EQ(DifferenceBy({0, 0, error}, tolerance).beyond_tolerance(), 0);
    EXPECT_EQ(DifferenceBy({0, 0, 3 * error}, tolerance).beyond_tolerance(), 1);
  }
}

TEST(PolicyWriterTest, WritesNothingForWhatIsNotRounding) {
  EXPECT_EQ(WrittenFor({0, 0, 2e-13}, false).ulp, std::nullopt);
}

}  // namespace
}  // namespace omprr
