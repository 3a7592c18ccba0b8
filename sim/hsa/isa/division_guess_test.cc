#include "sim/hsa/isa/division_guess.h"

#include <vector>

#include "gtest/gtest.h"
#include "sim/hsa/isa/program.h"

namespace omprr::sim::hsa {
namespace {

// An instruction's address is its place in the list.
std::optional<uint64_t> GuessIn(const std::vector<const char*>& lines) {
  size_t pc = 0;
  const auto next = [&]() -> std::optional<Instruction> {
    if (pc == lines.size()) return std::nullopt;
    Instruction instruction = DecodeInstruction(lines[pc]).value();
    instruction.pc = pc++;
    return instruction;
  };
  return FindDivisionGuess(next().value_or(Instruction()), next);
}

constexpr char kReciprocal[] = "v_rcp_iflag_f32_e32 v1, v0";
constexpr char kScaleInPlace[] = "v_mul_f32_e32 v1, 0x4f7ffffe, v1";
constexpr char kScaleElsewhere[] = "v_mul_f32_e32 v2, 0x4f7ffffe, v1";

TEST(DivisionGuessTest, FindsThatOfAnIntegerDivision) {
  EXPECT_EQ(GuessIn({kReciprocal, "s_nop 0", kScaleInPlace}), 0);
  EXPECT_EQ(GuessIn({kReciprocal, kScaleElsewhere, "v_mov_b32_e32 v1, 0"}), 0);
  EXPECT_EQ(
      GuessIn({"v_rcp_f32_e32 v1, v0", "v_mul_f32_e32 v1, 0x5f7ffffc, v1"}), 0);
}

TEST(DivisionGuessTest, AReciprocalThatMayHaveAnotherUseIsNone) {
  for (const char* use :
       {"v_mul_f32_e32 v3, v4, v1", "global_store_dwordx2 v[4:5], v[0:1], off",
        "v_fmac_f32_e32 v1, v4, v5", "v_pk_mul_f32 v[4:5], v[0:1], v[6:7]",
        "s_cbranch_scc0 5", "s_and_saveexec_b64 s[0:1], vcc"}) {
    EXPECT_EQ(GuessIn({kReciprocal, use, kScaleInPlace}), std::nullopt) << use;
    EXPECT_EQ(GuessIn({kReciprocal, kScaleElsewhere, use, kScaleInPlace}),
              std::nullopt)
        << use;
  }
  EXPECT_EQ(GuessIn({kReciprocal, kScaleElsewhere}), std::nullopt);
}

TEST(DivisionGuessTest, FindsTheReciprocalOfAScaledDenominator) {
  const char* scale = "v_div_scale_f64 v[0:1], vcc, v[2:3], v[2:3], v[4:5]";
  const char* reciprocal = "v_rcp_f64_e32 v[6:7], v[0:1]";
  EXPECT_EQ(GuessIn({scale, "v_rcp_f64_e32 v[8:9], v[2:3]", reciprocal}), 2);
  EXPECT_EQ(GuessIn({scale, "v_mov_b32_e32 v1, 0", reciprocal}), std::nullopt);
  EXPECT_EQ(GuessIn({scale, "s_branch 4", reciprocal}), std::nullopt);
}

}  // namespace
}  // namespace omprr::sim::hsa
