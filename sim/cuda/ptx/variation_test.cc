// The results that a card is free to give, against the PTX ISA's bounds.

#include <gtest/gtest.h>

#include <bit>
#include <cmath>

#include "sim/cuda/ptx/test_kernel.h"

namespace omprr::sim::ptx {
namespace {

template <typename T>
struct Results {
  bool operator==(const Results&) const = default;
  T toward_zero;
  T usual;
  T away_from_zero;
};

uint64_t Bits(const std::string& body, const Variation& variation) {
  const auto result = TestKernel{.body = body, .variation = variation}.Run();
  EXPECT_TRUE(result.fault.ok()) << result.fault;
  return result.values.at(0);
}

Results<float> Floats(const std::string& body) {
  const auto run = [&](const Variation& variation) {
    return std::bit_cast<float>(static_cast<uint32_t>(Bits(body, variation)));
  };
  return {run({"*", false}), run({}), run({"*", true})};
}

Results<double> Doubles(const std::string& body) {
  const auto run = [&](const Variation& variation) {
    return std::bit_cast<double>(Bits(body, variation));
  };
  return {run({"*", false}), run({}), run({"*", true})};
}

TEST(VariationTest, ApproximationsMoveWithinTheirBounds) {
  struct Case {
    const char* code;
    double exact;
    double bound;
  };
  for (const auto& [code, exact, bound] : std::initializer_list<Case>{
           {"sqrt.approx.f32 %d, 1.5", std::sqrt(1.5),
            std::sqrt(1.5) * 0x1p-23},
           {"sqrt.approx.ftz.f32 %d, 9.0", 3, 3 * 0x1p-23},
           {"rcp.approx.f32 %d, -3.0", -1.0 / 3, 0x1.8p-25},
           {"rsqrt.approx.f32 %d, 3.0", 1 / std::sqrt(3), 7.4e-8},
           {"ex2.approx.f32 %d, 0.5", std::sqrt(2), 0x1.4p-22},
           {"lg2.approx.f32 %d, 1.25", std::log2(1.25), 0x1p-22},
           {"lg2.approx.f32 %d, 1024.0", 10, 10 * 0x1p-22},
           {"sin.approx.f32 %d, 3.0", std::sin(3), 7.23e-7},
           {"cos.approx.f32 %d, 30.0", std::cos(30), 3.76e-5},
           {"tanh.approx.f32 %d, 0.5", std::tanh(0.5), 2.26e-4},
           {"div.approx.f32 %d, 5.0, 3.0", 5.0 / 3, 0x1.4p-22},
           {"div.full.f32 %d, 5.0, 3.0", 5.0 / 3, 0x1.4p-22}}) {
    const Results<float> results = Floats(code);
    EXPECT_EQ(results.usual, static_cast<float>(exact)) << code;
    EXPECT_LT(std::fabs(results.toward_zero), std::fabs(exact)) << code;
    EXPECT_GT(std::fabs(results.away_from_zero), std::fabs(exact)) << code;
    EXPECT_NEAR(results.toward_zero, exact, bound) << code;
    EXPECT_NEAR(results.away_from_zero, exact, bound) << code;
  }
  EXPECT_EQ(Doubles("rcp.approx.ftz.f64 %d, 3.0"),
            (Results{0x1.55554p-2, 0x1.55555p-2, 0x1.55556p-2}));
}

TEST(VariationTest, ResultsThatTheIsaFixesStay) {
  for (const char* code :
       {"sqrt.approx.f32 %d, -0.0", "sqrt.approx.f32 %d, -1.0",
        "rcp.approx.f32 %d, 0f7F800000", "rcp.approx.ftz.f32 %d, 0f00000001",
        "ex2.approx.f32 %d, 0.0", "ex2.approx.f32 %d, 0fFF800000",
        "ex2.approx.f32 %d, 200.0", "ex2.approx.f32 %d, -200.0",
        "sin.approx.f32 %d, -0.0", "cos.approx.f32 %d, 0.0",
        "lg2.approx.f32 %d, 0.0", "tanh.approx.f32 %d, 0f7F800000",
        "tanh.approx.f32 %d, 0f007F0000", "div.full.f32 %d, -0.0, 3.0",
        "rsqrt.approx.f64 %d, 0d7FF0000000000000", "sqrt.rn.f32 %d, 1.5",
        "div.rn.f64 %d, 1.0, 3.0"}) {
    EXPECT_EQ(Bits(code, {"*", true}), Bits(code, {})) << code;
    EXPECT_EQ(Bits(code, {"*", false}), Bits(code, {})) << code;
  }
}

// The square of %x is %y + 0x1p-54, and %y is its rounded value.
std::string WithFactors(const std::string& body) {
  return "mov.f64 %x, 0d3FF0000002000000; mov.f64 %y, 0d3FF0000004000000;" +
         body;
}

TEST(VariationTest, FusesWhatPtxasMay) {
  constexpr double kLost = 0x1p-54;
  for (const auto& [code, fused] :
       std::initializer_list<std::pair<const char*, double>>{
           {"mul.f64 %z, %x, %x; sub.f64 %d, %z, %y", kLost},
           {"mul.f64 %z, %x, %x; sub.f64 %d, %y, %z", -kLost},
           {"mul.f64 %x, %x, %x; neg.f64 %y, %y; add.f64 %d, %y, %x", kLost},
           {"mul.f64 %z, %x, %x; neg.f64 %x, %z; add.f64 %d, %x, %y", -kLost},
           {"mul.f64 %z, %x, %x; mov.b64 %d, %z; sub.f64 %d, %d, %y", kLost},
           {"mul.f64 %z, %x, %x; st.f64 [%cell], %z; sub.f64 %x, %z, %y;"
            "bra next; next: sub.f64 %d, %z, %y; add.f64 %d, %d, %x",
            2 * kLost}}) {
    EXPECT_EQ(Doubles(WithFactors(code)), (Results{fused, 0.0, fused})) << code;
  }
  EXPECT_EQ(Floats("mul.ftz.f32 %z, 0f3F800800, 0f3F800800;"
                   "add.ftz.f32 %d, %z, 0fBF801000"),
            (Results{0x1p-24f, 0.0f, 0x1p-24f}));
  EXPECT_EQ(Bits("mul.f16x2 %z, 0x3c103c10, 0x3c103c10;"
                 "sub.f16x2 %d, 0x3c203c20, %z",
                 {"*", true}),
            0x8c008c00);
}

TEST(VariationTest, EachDirectionFusesOneOfTwoProducts) {
  EXPECT_EQ(Doubles(WithFactors(
                "mul.f64 %y, %x, %x; mul.f64 %z, %x, %x; sub.f64 %d, %y, %z")),
            (Results{-0x1p-54, 0.0, 0x1p-54}));
}

TEST(VariationTest, OtherPairsAreNeitherListedNorFused) {
  for (const char* code :
       {"mul.rn.f64 %z, %x, %x; sub.f64 %d, %z, %y",
        "mul.f64 %z, %x, %x; sub.rn.f64 %d, %z, %y",
        "mul.f64 %z, %x, %x; mov.f64 %z, %y; sub.f64 %d, %z, %y",
        "mul.f64 %z, %x, %x; sub.f64 %d, %y, %y",
        "mul.sat.f32 %z, 0.0, 0.0; add.f32 %d, %z, %z",
        "mul.ftz.f32 %z, 0.0, 0.0; add.f32 %d, %z, %z",
        "mul.lo.u64 %z, %x, %x; sub.u64 %d, %z, %z"}) {
    const auto result =
        TestKernel{.body = WithFactors(code), .variation = {"*", true}}.Run();
    EXPECT_EQ(result.values.at(0), 0) << code;
    EXPECT_TRUE(result.approximate.empty()) << code;
  }
}

TEST(VariationTest, FusesOnlyInTheLanesThatAddTheProduct) {
  const auto result = TestKernel{
      .body = WithFactors(R"(
      mul.f64 %z, %x, %x;
      setp.eq.u32 %p, %t, 1;
      @%p add.rn.f64 %z, %y, 2.0;
      sub.f64 %d, %z, %y)"),
      .threads = 2,
      .variation = {"*",
                    true}}.Run();
  EXPECT_EQ(std::bit_cast<double>(result.values.at(0)), 0x1p-54);
  EXPECT_EQ(std::bit_cast<double>(result.values.at(1)), 2);
}

TEST(VariationTest, EachListedNameVariesAlone) {
  const std::string body = WithFactors(R"(
      sqrt.approx.f32 %z, 9.0;
      st.f32 [%cell], %z;
      mul.f64 %z, %x, %x;
      sub.f64 %d, %z, %y)");
  const auto usual = TestKernel{.body = body}.Run();
  ASSERT_EQ(usual.approximate,
            (ApproximateInstructions{"mul.f64+sub.f64", "sqrt.approx.f32"}));
  for (const std::string& name : usual.approximate) {
    const auto varied =
        TestKernel{.body = body, .variation = {name, true}}.Run();
    EXPECT_EQ(varied.cell != usual.cell, name == "sqrt.approx.f32");
    EXPECT_EQ(varied.values != usual.values, name == "mul.f64+sub.f64");
  }
}

}  // namespace
}  // namespace omprr::sim::ptx
