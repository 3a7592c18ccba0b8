// Single instructions against values worked out from the ISA manual. The text
// is exactly what the disassembler prints.

#include <bit>
#include <cmath>
#include <initializer_list>
#include <memory>
#include <numeric>

#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "sim/hsa/isa/program.h"
#include "sim/hsa/isa/wave.h"

namespace omprr::sim::hsa {
namespace {

constexpr uint32_t kOld = 0xaaaabbbb;

uint32_t F(float value) { return std::bit_cast<uint32_t>(value); }

class InstructionTest : public testing::Test {
 protected:
  InstructionTest() {
    wave_.SetPair(kExec, kAllLanes);
    wave_.mode.bits = 0x3f0;
    wave_.lds = lds_;
    wave_.scratch.Reset(64);
  }

  void Execute(std::initializer_list<const char*> lines) {
    for (const char* line : lines) {
      const absl::StatusOr<Instruction> instruction = DecodeInstruction(line);
      ASSERT_TRUE(instruction.ok()) << instruction.status();
      instruction->execute(wave_, *instruction);
    }
  }

  // v0 after running on v1 to v3.
  uint32_t Vector(const char* line, uint32_t a, uint32_t b = 0,
                  uint32_t c = 0) {
    int index = 0;
    for (const uint32_t value : {kOld, a, b, c})
      wave_.vgprs[index++].fill(value);
    Execute({line});
    return wave_.vgprs[0][37];
  }

  // s0 and SCC after running on s1 and s2.
  std::pair<uint32_t, bool> Scalar(const char* line, uint32_t a,
                                   uint32_t b = 0) {
    wave_.sgprs[1] = a;
    wave_.sgprs[2] = b;
    Execute({line});
    return {wave_.sgprs[0], wave_.scc};
  }

  // One lane of v0, after running on a v1 that holds 100 + the lane.
  uint32_t Moved(const char* line, int lane) {
    wave_.vgprs[0].fill(kOld);
    std::iota(wave_.vgprs[1].begin(), wave_.vgprs[1].end(), 100);
    Execute({line});
    return wave_.vgprs[0][lane];
  }

  alignas(8) std::array<std::byte, 1024> lds_ = {};
  std::unique_ptr<Wave> owner_ = std::make_unique<Wave>();
  Wave& wave_ = *owner_;
};

TEST_F(InstructionTest, ScalarResultsAndScc) {
  using Result = std::pair<uint32_t, bool>;
  EXPECT_EQ(Scalar("s_add_u32 s0, s1, s2", ~0u, 2), Result(1, true));
  EXPECT_EQ(Scalar("s_addc_u32 s0, s1, s2", 1, 2), Result(4, false));
  EXPECT_EQ(Scalar("s_sub_i32 s0, s1, s2", 0x80000000, 1),
            Result(0x7fffffff, true));
  EXPECT_EQ(Scalar("s_bfe_i32 s0, s1, 0x40008", 0xe00), Result(-2, true));
  EXPECT_EQ(Scalar("s_andn2_b32 s0, s1, s2", 6, 7), Result(0, false));
  EXPECT_EQ(Scalar("s_movk_i32 s0, 0x8000", 0).first, 0xffff8000);
  EXPECT_TRUE(Scalar("s_cmpk_eq_u32 s1, 0x8000", 0x8000).second);
  EXPECT_FALSE(Scalar("s_cmpk_eq_i32 s1, 0x8000", 0x8000).second);
}

TEST_F(InstructionTest, ConstantsTakeTheOperandsType) {
  Execute({"s_mov_b64 s[0:1], -2", "s_mov_b64 s[2:3], 0xfffffff",
           "v_add_f64 v[0:1], 0.5, 0", "v_ceil_f64_e32 v[2:3], 0x40090000"});
  EXPECT_EQ(wave_.Pair(0), ~uint64_t{1});
  EXPECT_EQ(wave_.Pair(2), 0xfffffff);
  EXPECT_EQ(wave_.vgprs[1][0], 0x3fe00000);
  EXPECT_EQ(wave_.vgprs[3][0], 0x40100000);
  EXPECT_EQ(Vector("v_add_f16_e32 v0, 1.0, v1", 0x3c00), 0x4000);
}

TEST_F(InstructionTest, ExecMasksWritesAndComparisons) {
  wave_.SetPair(kExec, 0b0110);
  EXPECT_EQ(Moved("v_mov_b32_e32 v0, v1", 0), kOld);
  EXPECT_EQ(wave_.vgprs[0][2], 102);
  Execute({"v_cmp_lt_u32_e32 vcc, 0x65, v1", "s_and_saveexec_b64 s[0:1], vcc"});
  EXPECT_EQ(wave_.exec(), 0b0100);
  EXPECT_EQ(wave_.Pair(0), 0b0110);
}

TEST_F(InstructionTest, IntegerOperations) {
  EXPECT_EQ(Vector("v_add_co_u32_e32 v0, vcc, v1, v2", ~0u, 3), 2);
  EXPECT_EQ(Vector("v_addc_co_u32_e32 v0, vcc, v1, v2, vcc", 1, 1), 3);
  EXPECT_EQ(Vector("v_sub_u32_e64 v0, v1, v2 clamp", 1, 2), 0);
  EXPECT_EQ(Vector("v_mad_i32_i24 v0, v1, v2, v3", 0x7fffffff, 5, 1), -4u);
  EXPECT_EQ(
      Vector("v_perm_b32 v0, v1, v2, v3", 0x88776655, 0x44332211, 0x0b0c0400),
      0xff005511);
  EXPECT_EQ(Vector("v_mbcnt_hi_u32_b32 v0, -1, v1", 32), 37);
  EXPECT_EQ(Vector("v_dot4_i32_i8 v0, v1, v2, v3", 0x01ff0203, 0x01010101, 10),
            15);
}

TEST_F(InstructionTest, SubwordsAndPackedForms) {
  EXPECT_EQ(Vector("v_add_u32_sdwa v0, sext(v1), v2 dst_sel:WORD_1 "
                   "dst_unused:UNUSED_PRESERVE src0_sel:BYTE_1 src1_sel:WORD_1",
                   0xff00, 0x50000),
            0x0004bbbb);
  EXPECT_EQ(Vector("v_add_u16_e32 v0, v1, v2", 0x1ffff, 2), 1);
  EXPECT_EQ(Vector("v_mad_u16 v0, v1, v2, v3 op_sel:[1,0,0,1]", 0x30000, 2, 1),
            0x0007bbbb);
  EXPECT_EQ(Vector("v_pk_sub_i16 v0, v1, v2 op_sel:[0,1] op_sel_hi:[1,0]",
                   0x90005, 0x10002),
            0x70004);
  EXPECT_EQ(Vector("v_pk_mul_f16 v0, v1, 2.0 op_sel_hi:[1,0] neg_hi:[1,0]",
                   0x3c004000),
            0xc0004400);
  EXPECT_EQ(
      Vector("v_fma_mixhi_f16 v0, -v1, v2, v3 op_sel:[1,0,0] op_sel_hi:[1,0,0]",
             0x40000000, F(3), F(8)),
      0x4000bbbb);
}

TEST_F(InstructionTest, FloatCorners) {
  constexpr uint32_t kQuietNan = 0x7fc00000;
  EXPECT_EQ(Vector("v_min_f32_e32 v0, v1, v2", F(0.0f), F(-0.0f)), F(-0.0f));
  EXPECT_EQ(Vector("v_max_f32_e32 v0, v1, v2", kQuietNan, F(1)), F(1));
  EXPECT_EQ(Vector("v_max_f32_e32 v0, v1, v2", 0x7f800001, F(1)), 0x7fc00001);
  EXPECT_EQ(Vector("v_add_f32_e64 v0, -|v1|, v2 clamp", F(-1), F(5)), F(1));
  EXPECT_EQ(Vector("v_fract_f32_e32 v0, v1", F(-1e-20f)), 0x3f7fffff);
  EXPECT_EQ(Vector("v_cvt_u32_f32_e32 v0, v1", F(1e20f)), ~0u);
  EXPECT_EQ(Vector("v_cvt_i32_f32_e32 v0, v1", kQuietNan), 0);
  EXPECT_EQ(Vector("v_sqrt_f32_e32 v0, v1", 1), 0);
  EXPECT_EQ(Vector("v_cos_f32_e32 v0, v1", F(0.5f)), F(-1));
}

TEST_F(InstructionTest, SineAndCosineCorners) {
  constexpr uint32_t kDefaultNan = 0xffc00000;
  for (const float infinity : {INFINITY, -INFINITY}) {
    EXPECT_EQ(Vector("v_sin_f32_e32 v0, v1", F(infinity)), kDefaultNan);
    EXPECT_EQ(Vector("v_cos_f32_e32 v0, v1", F(infinity)), kDefaultNan);
  }
  EXPECT_EQ(Vector("v_cos_f16_e32 v0, v1", 0x7c00), 0xfe00);
  EXPECT_EQ(Vector("v_cos_f32_e32 v0, v1", 0xffc00123), 0xffc00123);
  EXPECT_EQ(Vector("v_sin_f32_e32 v0, v1", 100), 628);
}

TEST_F(InstructionTest, DivisionStepCorners) {
  using Result = std::pair<uint32_t, bool>;
  const auto scale_denominator = [&](float numerator, float denominator) {
    const uint32_t scaled = Vector("v_div_scale_f32 v0, vcc, v1, v1, v2",
                                   F(denominator), F(numerator));
    return Result(scaled, wave_.Pair(kVcc) != 0);
  };
  EXPECT_EQ(scale_denominator(3, 5), Result(F(5), false));
  EXPECT_EQ(scale_denominator(3, 0), Result(0xffc00000, true));
  EXPECT_EQ(scale_denominator(0, 3), Result(0xffc00000, false));
  EXPECT_EQ(scale_denominator(0.5f, NAN), Result(F(NAN), true));
  EXPECT_EQ(scale_denominator(3, 0x1p-100f), Result(F(0x1p-36f), true));

  const char* unscale = "v_div_fmas_f32 v0, v1, v2, v3";
  EXPECT_EQ(Vector(unscale, F(1), F(1), F(2)), F(0x3p64f));
  EXPECT_EQ(Vector(unscale, F(1), F(1), F(1.5f)), F(0x5p-65f));
}

TEST_F(InstructionTest, EstimatesVaryWithinOneUnit) {
  using Results = std::array<uint32_t, 3>;
  const auto varied = [&](const char* line, uint32_t a, uint32_t b = 0) {
    Results results;
    for (int i = 0; i < 3; ++i) {
      wave_.direction = static_cast<Direction>(i - 1);
      results[i] = Vector(line, a, b);
    }
    return results;
  };
  EXPECT_EQ(varied("v_exp_f32_e32 v0, v1", F(0.5f)),
            (Results{0x3fb504f3, 0x3fb504f3, 0x3fb504f4}));
  EXPECT_EQ(varied("v_rcp_f32_e32 v0, v1", F(-3)),
            (Results{0xbeaaaaaa, 0xbeaaaaab, 0xbeaaaaab}));
  EXPECT_EQ(varied("v_sqrt_f32_e32 v0, v1", F(9)),
            (Results{F(3) - 1, F(3), F(3) + 1}));
  EXPECT_EQ(varied("v_rcp_f16_e32 v0, v1", 0x4200),
            (Results{0x3555, 0x3555, 0x3556}));
  EXPECT_EQ(varied("v_dot2_f32_f16 v0, v1, v2, v3", 0x3c00, 0x4200),
            (Results{F(3) - 1, F(3), F(3) + 1}));
  // The low word of a third.
  EXPECT_EQ(varied("v_rcp_f64_e32 v[0:1], v[1:2]", 0, 0x40080000),
            (Results{0x35555555, 0x55555555, 0x75555555}));

  const auto always = [](float x) { return Results{F(x), F(x), F(x)}; };
  EXPECT_EQ(varied("v_rcp_f32_e32 v0, v1", F(-2)), always(-0.5f));
  EXPECT_EQ(varied("v_exp_f32_e32 v0, v1", F(-0.0f)), always(1));
  EXPECT_EQ(varied("v_log_f32_e32 v0, v1", F(1)), always(0));
  EXPECT_EQ(varied("v_rsq_f32_e32 v0, v1", F(0)), always(INFINITY));
  // One step of Newton's method cannot correct the float below this one.
  EXPECT_EQ(varied("v_rcp_f32_e32 v0, v1", F(2) - 1), always(0x1.000002p-1f));
}

TEST_F(InstructionTest, TheModeSetsRoundingAndSubnormals) {
  const char* add = "v_add_f32_e32 v0, v1, v2";
  EXPECT_EQ(Vector(add, F(1), F(1e-30f)), F(1));
  EXPECT_EQ(Vector(add, 1, 1), 2);
  Execute({"s_setreg_imm32_b32 hwreg(HW_REG_MODE, 0, 2), 1",
           "s_setreg_imm32_b32 hwreg(HW_REG_MODE, 4, 2), 0"});
  EXPECT_EQ(Vector(add, F(1), F(1e-30f)), F(1) + 1);
  EXPECT_EQ(Vector(add, 1, 1), 0);
  EXPECT_EQ(Vector("v_add_f16_e32 v0, v1, v2", 1, 1), 2);
}

TEST_F(InstructionTest, CrossLaneMoves) {
  const char* shift =
      "v_mov_b32_dpp v0, v1 row_shr:1 row_mask:0xd bank_mask:0xf";
  EXPECT_EQ(Moved(shift, 1), 100);
  EXPECT_EQ(Moved(shift, 0), kOld);
  EXPECT_EQ(Moved(shift, 17), kOld);
  EXPECT_EQ(Moved("v_mov_b32_dpp v0, v1 row_shl:2 row_mask:0xf bank_mask:0xf "
                  "bound_ctrl:1",
                  14),
            0);
  EXPECT_EQ(
      Moved("v_add_u32_dpp v0, v1, v1 row_bcast:31 row_mask:0xc bank_mask:0xf",
            50),
      131 + 150);
  EXPECT_EQ(
      Moved(
          "v_mov_b32_dpp v0, v1 quad_perm:[3,2,1,0] row_mask:0xf bank_mask:0xf",
          5),
      106);
  EXPECT_EQ(Moved("ds_swizzle_b32 v0, v1 offset:swizzle(SWAP,16)", 33), 149);
  EXPECT_EQ(Moved("ds_bpermute_b32 v0, v2, v1 offset:12", 60), 103);
}

TEST_F(InstructionTest, IndexedRegisters) {
  Execute({"s_set_gpr_idx_on 2, gpr_idx(SRC0)"});
  EXPECT_EQ(Vector("v_mov_b32_e32 v0, v1", 1, 2, 3), 3);
  Execute({"s_set_gpr_idx_off"});
  EXPECT_EQ(Vector("v_mov_b32_e32 v0, v1", 1, 2, 3), 1);
}

TEST_F(InstructionTest, LdsAndScratch) {
  Vector("ds_write2st64_b32 v1, v2, v3 offset1:2", 4, 0x80, 7);
  EXPECT_EQ(Vector("ds_read_i8_d16_hi v0, v1", 4), 0xff80bbbb);
  EXPECT_EQ(Vector("ds_add_rtn_u32 v0, v1, v2 offset:512", 4, 1), 7 + 37);
  EXPECT_EQ(Vector("ds_cmpst_rtn_b32 v0, v1, v2, v3 offset:512", 4, 7 + 64, 9),
            9);
  Moved("scratch_store_dword off, v1, s0 offset:8", 0);
  wave_.vgprs[3].fill(kPrivateAperture >> 32);
  wave_.vgprs[2].fill(8);
  EXPECT_EQ(Moved("flat_load_dword v0, v[2:3]", 9), 109);
  EXPECT_FALSE(wave_.faulted());
  Vector("ds_read_b32 v0, v1", 1021);
  EXPECT_EQ(wave_.fault.message,
            "read of 4 bytes at 0x3fd is outside the 1024 bytes of LDS");
}

TEST_F(InstructionTest, AModifierIsNeverIgnored) {
  EXPECT_THAT(DecodeInstruction("ds_add_u32 v1, v2 gds").status().ToString(),
              testing::HasSubstr("ds_add_u32 with gds"));
  EXPECT_THAT(DecodeInstruction("s_getreg_b32 s0, hwreg(HW_REG_HW_ID)")
                  .status()
                  .ToString(),
              testing::HasSubstr("HW_REG_HW_ID"));
}

}  // namespace
}  // namespace omprr::sim::hsa
