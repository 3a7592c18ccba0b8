// Each instruction against values worked out from the PTX ISA's definitions.

#include <gtest/gtest.h>

#include <initializer_list>

#include "sim/cuda/ptx/test_kernel.h"

namespace omprr::sim::ptx {
namespace {

struct Case {
  const char* code;
  uint64_t expected;
};

// Compares the low `bits` of %d. With 1, compares %p instead. Runs a whole warp
// and a lone thread, which take different paths through most handlers.
void Check(int bits, std::initializer_list<Case> cases) {
  for (const Case& test : cases) {
    const std::string body =
        std::string(test.code) + (bits == 1 ? "; selp.b64 %d, 1, 0, %p" : "");
    for (const uint32_t threads : {1, 32}) {
      const auto result = TestKernel{.body = body, .threads = threads}.Run();
      ASSERT_TRUE(result.fault.ok()) << result.fault;
      EXPECT_EQ(result.values.back() << (64 - bits) >> (64 - bits),
                test.expected)
          << test.code;
    }
  }
}

TEST(InstructionsTest, IntegerArithmetic) {
  Check(32, {{"add.s32 %d, 0x7fffffff, 1", 0x80000000},
             {"add.sat.s32 %d, 0x7fffffff, 1", 0x7fffffff},
             {"sub.sat.s32 %d, -2, 0x7fffffff", 0x80000000},
             {"mul.hi.s32 %d, -1, 2", 0xffffffff},
             {"mul.hi.u32 %d, -1, 2", 1},
             {"mad.lo.s32 %d, -3, 4, 20", 8},
             {"mul24.lo.s32 %d, 0xffffff, 5", 0xfffffffb},
             {"mul24.hi.u32 %d, 0x800000, 0x800000", 0x40000000},
             {"div.s32 %d, -7, 2", 0xfffffffd},
             {"div.u32 %d, -7, 2", 0x7ffffffc},
             {"rem.s32 %d, -7, 2", 0xffffffff},
             {"div.s32 %d, 0x80000000, -1", 0x80000000},
             {"rem.s32 %d, 0x80000000, -1", 0},
             {"div.u32 %d, 1, 0", 0xffffffff},
             {"min.s32 %d, -1, 1", 0xffffffff},
             {"min.u32 %d, -1, 1", 1},
             {"abs.s32 %d, 0xfffffffb", 5},
             {"dp4a.s32.u32 %d, 0x01ff0203, 0x80010101, 10", 142},
             {"dp2a.hi.u32.s32 %d, 0xffff0002, 0x01ff0000, 2", 0xffff},
             {"sad.s32 %d, -2, 3, 10", 15},
             {"mul.wide.s16 %d, 0xffff, 3", 0xfffffffd}});
  Check(64, {{"mul.wide.u32 %d, -1, -1", 0xfffffffe00000001},
             {"mad.wide.s32 %d, -1, 2, 1", ~uint64_t{0}},
             {"mul.hi.u64 %d, -1, -1", ~uint64_t{1}},
             {"mul.hi.s64 %d, -1, -1", 0},
             {"div.s64 %d, 0x8000000000000000, -1", uint64_t{1} << 63}});
}

TEST(InstructionsTest, Carries) {
  Check(32,
        {{"add.cc.u32 %x, -1, 1; addc.u32 %d, 5, 0", 6},
         {"add.cc.u32 %x, -2, 1; addc.u32 %d, 5, 0", 5},
         {"sub.cc.u32 %x, 0, 1; subc.u32 %d, 5, 0", 4},
         {"sub.cc.u32 %x, 1, 1; subc.u32 %d, 5, 0", 5},
         {"sub.cc.u32 %x, 0, 1; subc.cc.u32 %x, 0, 0; subc.u32 %d, 5, 0", 4},
         {"sub.cc.u32 %x, 0, 1; addc.u32 %d, 5, 0", 5},
         {"sub.cc.u64 %x, 1, 0; addc.u32 %d, 5, 0", 6},
         {"add.cc.u32 %x, 1, 1; subc.u32 %d, 5, 0", 4},
         {"add.cc.s64 %x, -1, 1; addc.cc.s64 %x, -1, 0; addc.u32 %d, 0, 0", 1},
         {"mad.lo.cc.u32 %x, -1, 2, 2; madc.hi.u32 %d, -1, 2, 0", 2}});
}

TEST(InstructionsTest, Bits) {
  Check(32, {{"shl.b32 %d, 1, 32", 0},
             {"shr.u32 %d, -1, 32", 0},
             {"shr.s32 %d, 0x80000000, 99", 0xffffffff},
             {"shf.l.wrap.b32 %d, 0x80000000, 1, 33", 3},
             {"shf.r.clamp.b32 %d, 1, 2, 33", 2},
             {"popc.b32 %d, -1", 32},
             {"clz.b32 %d, 0", 32},
             {"clz.b64 %d, 1", 63},
             {"brev.b32 %d, 6", 0x60000000},
             {"bfind.u32 %d, 0", 0xffffffff},
             {"bfind.s32 %d, -9", 3},
             {"bfind.shiftamt.u32 %d, 16", 27},
             {"bfe.u32 %d, 0xabcd, 4, 8", 0xbc},
             {"bfe.s32 %d, 0xabcd, 4, 8", 0xffffffbc},
             {"bfe.s32 %d, 0x80000000, 28, 8", 0xfffffff8},
             {"bfe.u32 %d, 0x80000000, 28, 8", 8},
             {"bfi.b32 %d, 0xf5, 0x1111, 4, 4", 0x1151},
             {"prmt.b32 %d, 0x03020180, 0x07060504, 0x8740", 0xff070480},
             {"prmt.b32.f4e %d, 0x33221100, 0x77665544, 5", 0x44332211},
             {"prmt.b32.b4e %d, 0x33221100, 0x77665544, 0", 0x55667700},
             {"prmt.b32.ecr %d, 0x33221100, 0x77665544, 2", 0x22221100},
             {"bmsk.wrap.b32 %d, 36, 35", 0x70},
             {"bmsk.clamp.b32 %d, 4, 35", 0xfffffff0},
             {"bmsk.clamp.b32 %d, 32, 1", 0},
             {"lop3.b32 %d, 0xf0, 0xcc, 0xaa, 0x68", 0x68},
             {"bfe.u32 %d, 0xabcd, 0x104, 0x108", 0xbc},
             {"bfi.b32 %d, 0xf5, 0x1111, 0x104, 0x104", 0x1151},
             {"cnot.b32 %d, 0", 1}});
  Check(64, {{"bfe.u64 %d, 0xabcd, 0x104, 8", 0},
             {"bfe.u64 %d, 0xabcd, 4, 0x100", 0xabc},
             {"bfe.s64 %d, 0x8000000000000000, 0x100, 1", ~uint64_t{0}},
             {"bfi.b64 %d, 0xf5, 0x1111, 0x104, 4", 0x1111},
             {"bfi.b64 %d, 0xf5, 0x1111, 4, 0x100", 0xf51}});
}

TEST(InstructionsTest, FloatArithmetic) {
  Check(32,
        {{"add.rn.f32 %d, 0f3F800000, 0f33800000", 0x3f800000},
         {"add.rp.f32 %d, 0f3F800000, 0f33800000", 0x3f800001},
         {"sub.rm.f32 %d, 1.0, 1.0", 0x80000000},
         {"mul.f32 %d, 0f00800000, 0.5", 0x00400000},
         {"mul.ftz.f32 %d, 0f00800000, 0.5", 0},
         {"add.sat.f32 %d, 0.75, 7.5e-1", 0x3f800000},
         {"fma.rn.f32 %d, 0f3F800001, 0f3F800001, 0fBF800002", 0x28800000},
         {"div.rn.f32 %d, 1.0, 3.0", 0x3eaaaaab},
         {"div.rz.f32 %d, 1.0, 3.0", 0x3eaaaaaa},
         {"div.rn.f32 %d, 0.0, 0.0", 0x7fffffff},
         {"sqrt.rn.f32 %d, 2.0", 0x3fb504f3},
         {"sqrt.rp.f32 %d, 2.0", 0x3fb504f4},
         {"min.f32 %d, 0f7FC00000, 2.0", 0x40000000},
         {"min.NaN.f32 %d, 0f7FC00000, 2.0", 0x7fffffff},
         {"min.f32 %d, 0.0, -0.0", 0x80000000},
         {"max.f32 %d, -0.0, 0.0", 0},
         {"copysign.f32 %d, -1.0, 2.0", 0xc0000000},
         {"fma.rn.f16x2 %d, 0x40003c00, 0x42004200, 0x3c003c00", 0x47004400}});
  Check(64, {{"rcp.rn.f64 %d, 3.0", 0x3fd5555555555555},
             {"rcp.rp.f64 %d, 3.0", 0x3fd5555555555556},
             {"add.f64 %d, 0d7FF8000000000123, 1.0", 0x7ff8000000000123},
             {"abs.f64 %d, 0dFFF8000000000123", 0xfff8000000000123},
             {"abs.f64 %d, -0.0", 0},
             {"neg.f64 %d, 0.0", uint64_t{1} << 63}});
  // The product is halfway between two values, and the tiny addend decides.
  Check(16, {{"fma.rn.bf16 %d, 0x3f88, 0x3f88, 0x0080", 0x3f91},
             {"fma.rn.bf16 %d, 0x3f88, 0x3f88, 0x8080", 0x3f90}});
}

TEST(InstructionsTest, Approximations) {
  Check(32, {{"ex2.approx.ftz.f32 %d, 3.0", 0x41000000},
             {"lg2.approx.f32 %d, 8.0", 0x40400000},
             {"rsqrt.approx.f32 %d, 4.0", 0x3f000000},
             {"div.approx.f32 %d, 1.0, 0f7F000000", 0},
             {"div.full.f32 %d, 1.0, 0f7F000000", 0x00400000}});
  Check(64, {{"rcp.approx.ftz.f64 %d, 3.0", 0x3fd5555500000000}});
}

TEST(InstructionsTest, OnlyApproximationsThatRanAreReported) {
  const auto result = TestKernel{.body = R"(
      sin.approx.f32 %x, 1.0;
      div.full.f32 %x, %x, %x;
      sqrt.rn.f32 %x, %x;
      mov.pred %p, 0;
      @%p cos.approx.f32 %x, 1.0)"}
                          .Run();
  EXPECT_EQ(result.approximate,
            (ApproximateInstructions{"div.full.f32", "sin.approx.f32"}));
}

TEST(InstructionsTest, Conversions) {
  Check(32, {{"cvt.s32.s8 %d, 0x180", 0xffffff80},
             {"cvt.u32.u16 %d, -1", 0xffff},
             {"cvt.sat.u8.s32 %d, -5", 0},
             {"cvt.sat.s16.u32 %d, -5", 0x7fff},
             {"cvt.rni.s32.f32 %d, 2.5", 2},
             {"cvt.rmi.s32.f32 %d, -2.5", 0xfffffffd},
             {"cvt.rzi.s32.f64 %d, 1e10", 0x7fffffff},
             {"cvt.rzi.u32.f32 %d, -1.5", 0},
             {"cvt.rzi.s32.f32 %d, 0f7FC00000", 0},
             {"cvt.rzi.s32.f64 %d, 0d7FF8000000000000", 0x80000000},
             {"cvt.rn.f32.s32 %d, 16777219", 0x4b800002},
             {"cvt.rz.f32.u64 %d, -1", 0x5f7fffff},
             {"cvt.rz.f32.f64 %d, 0.1", 0x3dcccccc},
             {"cvt.rpi.f32.f32 %d, -0.5", 0x80000000},
             {"cvt.sat.f32.f32 %d, 0f7FC00000", 0},
             {"cvt.pack.sat.u8.s32.b32 %d, 300, -1, 0xabcd1234", 0x1234ff00},
             {"cvt.pack.sat.s16.s32 %d, -2, -40000", 0xfffe8000},
             {"cvt.rn.relu.f16x2.f32 %d, 1.0, -2.0", 0x3c000000},
             {"cvt.f32.f16 %d, 0x0001", 0x33800000},
             {"cvt.rn.f16x2.f32 %d, 1.0, -2.0", 0x3c00c000}});
  Check(64, {{"cvt.s64.s32 %d, 0x80000000", 0xffffffff80000000},
             {"cvt.rzi.u64.f64 %d, 1e30", ~uint64_t{0}},
             {"cvt.ftz.f64.f32 %d, 0f00000001", 0}});
  Check(16, {{"cvt.rp.ftz.f16.f32 %d, 0f00000001", 1},
             {"cvt.rm.ftz.f16.f32 %d, 0f80000001", 0x8001},
             {"cvt.rpi.ftz.s16.f32 %d, 0f00000001", 0}});
}

TEST(InstructionsTest, Comparisons) {
  Check(1, {{"setp.lt.s32 %p, -1, 0", 1},
            {"setp.lt.u32 %p, -1, 0", 0},
            {"setp.ge.s16 %p, 3, 3", 1},
            {"setp.le.s64 %p, 4, 3", 0},
            {"setp.hi.u32 %p, 4, 3", 1},
            {"setp.ne.b32 %p, 0x100000000, 0", 0},
            {"setp.ne.f32 %p, 0f7FC00000, 1.0", 0},
            {"setp.neu.f32 %p, 0f7FC00000, 1.0", 1},
            {"setp.geu.f64 %p, 1.0, 2.0", 0},
            {"setp.nan.f64 %p, 0d7FF8000000000000, 2.0", 1},
            {"setp.eq.ftz.f32 %p, 0f00000001, 0.0", 1},
            {"setp.eq.s32 %q|%p, 1, 2", 1},
            {"mov.pred %q, 1; setp.eq.and.s32 %p, 1, 1, !%q", 0},
            {"mov.pred %q, 0; not.pred %p, %q; xor.pred %p, %p, %q", 1},
            {"testp.subnormal.f32 %p, 0f00000001", 1}});
  Check(32, {{"set.lt.f32.s32 %d, 1, 2", 0x3f800000},
             {"set.lt.u32.f32 %d, 1.0, 2.0", 0xffffffff},
             {"slct.u32.f32 %d, 1, 2, -0.0", 1},
             {"slct.u32.s32 %d, 1, 2, -1", 2}});
}

TEST(InstructionsTest, MovesAndMemory) {
  Check(64, {{"mov.b64 %d, {1, 2}", 0x200000001},
             {"mov.b64 {_, %d}, 0x200000001", 2},
             {"st.u8 [%cell], 0x80; ld.s8 %d, [%cell]", 0xffffffffffffff80},
             {"st.v2.u32 [%cell], {1, 2}; ld.u64 %d, [%cell]", 0x200000001},
             {"st.u64 [%cell], 0x4000300020001;"
              "ld.global.nc.v4.u16 {%x, %y, %d, %z}, [%cell]",
              3},
             {".local .b64 v; st.local.u64 [v], 7; cvta.local.u64 %x, v;"
              "ld.u64 %d, [%x]",
              7},
             {".local .b64 v; ld.local.u64 %d, [v]", 0xcdcdcdcdcdcdcdcd},
             {".shared .b64 v; ld.shared.u64 %d, [v]", 0xcdcdcdcdcdcdcdcd},
             {"alloca.u64 %x, 16, 8; st.local.u64 [%x+8], 9;"
              "ld.local.u64 %d, [%x+8]",
              9}});
  Check(1, {{".shared .b8 v; cvta.shared.u64 %x, v; isspacep.shared %p, %x", 1},
            {"isspacep.shared %p, %cell", 0}});
}

TEST(InstructionsTest, Atomics) {
  for (const Case& test : std::initializer_list<Case>{
           {"atom.add.u64 %d, [%cell], %t", 2016},
           {"red.global.max.s32 [%cell], %t", 63},
           {"neg.s32 %x, %t; red.min.s32 [%cell], %x", 0xffffffc1},
           {"atom.inc.u32 %d, [%cell], 9", 4},
           {"atom.dec.u32 %d, [%cell], 9", 6},
           {"add.u64 %x, %t, 1; atom.cas.b64 %d, [%cell], 0, %x", 1},
           {"atom.relaxed.gpu.exch.b32 %d, [%cell], %t", 63},
           {"atom.add.f32 %d, [%cell], 0.5", 0x42000000},
           {"atom.add.f32 %d, [%cell], 0f00000001", 0},
           {"atom.add.f64 %d, [%cell], 0.5", 0x4040000000000000}}) {
    const auto result = TestKernel{.body = test.code, .threads = 64}.Run();
    ASSERT_TRUE(result.fault.ok()) << result.fault;
    EXPECT_EQ(result.cell, test.expected) << test.code;
  }
}

// What lane 5 of a whole warp gets.
TEST(InstructionsTest, Exchanges) {
  for (const Case& test : std::initializer_list<Case>{
           {"shfl.sync.down.b32 %d, %t, 2, 31, -1", 7},
           {"shfl.sync.down.b32 %d, %t, 3, 0x181f, -1", 5},
           {"shfl.sync.up.b32 %d, %t, 2, 0, -1", 3},
           {"shfl.sync.up.b32 %x|%p, %t, 6, 0, -1; selp.b32 %d, 1, %x, %p", 5},
           {"shfl.sync.bfly.b32 %d, %t, 1, 31, -1", 4},
           {"shfl.sync.idx.b32 %d, %t, 2, 0x1c1f, -1", 6},
           {"setp.lt.u32 %p, %t, 3; vote.sync.ballot.b32 %d, %p, -1", 7},
           {"setp.lt.u32 %p, %t, 3; vote.sync.any.pred %q, %p, -1;"
            "@%q mov.b32 %d, 1",
            1},
           {"setp.lt.u32 %p, %t, 3; vote.sync.all.pred %q, %p, -1;"
            "@%q mov.b32 %d, 1",
            0},
           {"shr.u32 %x, %t, 2; match.any.sync.b32 %d, %x, -1", 0xf0},
           {"redux.sync.add.u32 %d, %t, -1", 496},
           {"setp.lt.u32 %p, %t, 9; bar.red.popc.u32 %d, 0, %p", 9},
           {"mov.u32 %d, %lanemask_lt", 31}}) {
    const auto result = TestKernel{.body = test.code, .threads = 32}.Run();
    ASSERT_TRUE(result.fault.ok()) << result.fault;
    EXPECT_EQ(result.values[5], test.expected) << test.code;
  }
}

}  // namespace
}  // namespace omprr::sim::ptx
