// Control flow, scheduling, linking and faults.

#include <gtest/gtest.h>

#include <set>
#include <tuple>

#include "sim/cuda/ptx/test_kernel.h"

namespace omprr::sim::ptx {
namespace {

using Values = std::vector<uint64_t>;
using enum absl::StatusCode;

// Runs the kernel under several seeds, which must all give the same.
TestKernel::Result RunEveryWay(TestKernel kernel) {
  TestKernel::Result first = kernel.Run();
  EXPECT_TRUE(first.fault.ok()) << first.fault;
  for (kernel.seed = 1; kernel.seed < 4; ++kernel.seed) {
    const TestKernel::Result other = kernel.Run();
    EXPECT_TRUE(other.fault.ok() && other.values == first.values &&
                other.cell == first.cell)
        << "seed " << kernel.seed << ": " << other.fault;
  }
  return first;
}

void ExpectFault(const TestKernel& kernel, absl::StatusCode code,
                 std::string_view text) {
  const absl::Status fault = kernel.Run().fault;
  EXPECT_TRUE(fault.code() == code && fault.message().find(text) != text.npos)
      << kernel.body << "\ngave " << fault;
}

TEST(ExecutionTest, LanesMeetAgainWhateverTheLayout) {
  // The loop's body comes after its exit in the text.
  const auto result = RunEveryWay({.body = R"(
        mov.b32 %x, %t;
      head:
        setp.ne.s32 %p, %x, 0;
        @%p bra body;
        activemask.b32 %d;
        bra.uni end;
      body:
        sub.s32 %x, %x, 1;
        bra.uni head;
      end:
        mov.b32 %x, 0)",
                                   .threads = 4});
  EXPECT_EQ(result.values, Values(4, 0xf));
}

TEST(ExecutionTest, AnIndexChoosesEachLanesBranch) {
  constexpr char kSwitch[] = R"(
      list: .branchtargets even, one, even;
        brx.idx %t, list;
      one:
        mov.b32 %x, 10;
        bra end;
      even:
        mov.b32 %x, 20;
      end:
        activemask.b32 %d;
        add.s32 %d, %d, %x)";
  EXPECT_EQ(RunEveryWay({.body = kSwitch, .threads = 3}).values,
            Values({27, 17, 27}));
  EXPECT_FALSE((TestKernel{.body = kSwitch, .threads = 4}).Run().fault.ok());
}

TEST(ExecutionTest, SpinLockIsTakenByEveryThread) {
  const auto result = RunEveryWay({.body = R"(
      retry:
        atom.cas.b32 %x, [%cell+8], 0, 1;
        setp.ne.s32 %p, %x, 0;
        @%p bra retry;
        ld.u64 %x, [%cell];
        add.u64 %x, %x, 1;
        st.u64 [%cell], %x;
        atom.exch.b32 %x, [%cell+8], 0)",
                                   .blocks = 3,
                                   .threads = 70});
  EXPECT_EQ(result.cell, 210);
}

TEST(ExecutionTest, ThreadsCanWaitForALaterLaneWarpOrBlock) {
  for (const auto& [load, blocks, threads] : {std::tuple{"ld.volatile", 1u, 2u},
                                              {"ld", 1, 2},
                                              {"ld", 1, 64},
                                              {"ld.acquire.gpu", 8, 1}}) {
    const auto result = RunEveryWay({.body = R"(
        mul.lo.u32 %y, %nctaid.x, %ntid.x;
        sub.u32 %y, %y, 1;
      wait:
        )" + std::string(load) + R"(.u32 %x, [%cell];
        setp.ne.u32 %p, %t, %y;
        setp.eq.and.u32 %p, %x, 0, %p;
        @%p bra wait;
        st.u32 [%cell], 1;
        mov.b32 %d, 1)",
                                     .blocks = blocks,
                                     .threads = threads});
    EXPECT_EQ(result.values, Values(blocks * threads, 1)) << load;
  }
}

// There are more blocks than can run at once.
TEST(ExecutionTest, EachBlockCanWaitForTheOneBefore) {
  for (const std::string load : {"ld.volatile", "ld"}) {
    const auto result =
        RunEveryWay({.body = "wait: " + load + R"(.u32 %x, [%cell];
        setp.ne.u32 %p, %x, %t;
        @%p bra wait;
        red.add.u32 [%cell], 1)",
                     .blocks = 1500});
    EXPECT_EQ(result.cell, 1500) << load;
  }
}

TEST(ExecutionTest, BarrierJoinsDifferentPlacesAndIgnoresExitedThreads) {
  const auto result = RunEveryWay({.body = R"(
        .shared .b64 message;
        setp.gt.u32 %p, %t, 40;
        @%p exit;
        setp.eq.u32 %p, %t, 40;
        @%p bra send;
        barrier.sync 8;
        ld.shared.u64 %d, [message];
        bra.uni end;
      send:
        st.shared.u64 [message], 7;
        barrier.sync 8;
      end:
        mov.b32 %x, 0)",
                                   .threads = 96});
  Values expected(40, 7);
  expected.resize(96);
  EXPECT_EQ(result.values, expected);
}

TEST(ExecutionTest, CountedBarrierLetsAProducerGoOn) {
  const auto result = RunEveryWay({.body = R"(
        shr.u32 %x, %t, 5;
        setp.eq.u32 %p, %x, 2;
        @%p st.u64 [%cell], 7;
        @%p bar.arrive 1, 64;
        setp.eq.u32 %q, %x, 0;
        @%q bar.sync 1, 64;
        @%q ld.u64 %d, [%cell])",
                                   .threads = 96});
  EXPECT_EQ(result.values[31], 7);
}

TEST(ExecutionTest, ShuffleWaitsForMembersOnAnotherPath) {
  const auto result = RunEveryWay({.body = R"(
        setp.eq.u32 %p, %t, 0;
        @%p shfl.sync.bfly.b32 %d, 10, 1, 31, 3;
        @!%p shfl.sync.bfly.b32 %d, 20, 1, 31, 3)",
                                   .threads = 2});
  EXPECT_EQ(result.values, (Values{20, 10}));
}

std::set<uint64_t> CellsOverSeeds(TestKernel kernel) {
  std::set<uint64_t> cells;
  for (kernel.seed = 0; kernel.seed < 16; ++kernel.seed) {
    const uint64_t cell = kernel.Run().cell;
    EXPECT_EQ(kernel.Run().cell, cell) << "a seed must repeat itself";
    cells.insert(cell);
  }
  return cells;
}

TEST(ExecutionTest, SeedsExposeRacesBetweenWarpsAndBetweenBlocks) {
  const std::string increment =
      "ld.u64 %x, [%cell]; add.u64 %x, %x, 1; st.u64 [%cell], %x";
  for (const TestKernel& racy : {TestKernel{.body = increment, .threads = 256},
                                 TestKernel{.body = increment, .blocks = 8}}) {
    EXPECT_EQ(racy.Run().cell, 8) << "the default order hides it";
    EXPECT_LT(*CellsOverSeeds(racy).begin(), 8);
  }
  EXPECT_EQ(CellsOverSeeds({.body = "red.add.u64 [%cell], 1", .blocks = 8}),
            std::set<uint64_t>{8});
}

TEST(ExecutionTest, RecursionKeepsEachLanesFrames) {
  const auto result = RunEveryWay({.declarations = R"(
      .func (.param .b64 result) factorial(.param .b64 n) {
        .local .b64 saved;
        .reg .pred %p;
        .reg .b64 %r<2>;
        ld.param.b64 %r0, [n];
        st.param.b64 [result], 1;
        setp.eq.u64 %p, %r0, 0;
        @%p ret;
        st.local.b64 [saved], %r0;
        sub.u64 %r0, %r0, 1;
        call (%r1), factorial, (%r0);
        ld.local.b64 %r0, [saved];
        mul.lo.u64 %r1, %r1, %r0;
        st.param.b64 [result], %r1;
      })",
                                   .body = "call (%d), factorial, (%t)",
                                   .threads = 6});
  EXPECT_EQ(result.values, (Values{1, 1, 2, 6, 24, 120}));
}

TEST(ExecutionTest, StructParameterHasAnAddress) {
  const auto result = RunEveryWay({.declarations = R"(
      .func (.reg .b64 %r) pick(.param .align 4 .b8 s[12], .reg .b64 %i) {
        mov.b64 %r, s;
        mad.lo.u64 %r, %i, 4, %r;
        ld.local.u32 %r, [%r];
      })",
                                   .body = R"(
        .param .align 4 .b8 s[12];
        st.param.v2.b32 [s], {5, 6};
        st.param.b32 [s+8], 7;
        call (%d), pick, (s, %t))",
                                   .threads = 3});
  EXPECT_EQ(result.values, (Values{5, 6, 7}));
}

TEST(ExecutionTest, UnitsLinkByLinkageAndInitialisersHoldAddresses) {
  const auto result = RunEveryWay({.declarations = R"(
      .extern .global .u64 table[3];
      .global .u64 private = 1;
      .weak .func (.reg .b64 %r) chosen() { mov.b64 %r, 2; }
      .visible .func (.reg .b64 %r) first() { ld.u64 %r, [private]; })",
                                   .other_unit = R"(
      .extern .func (.reg .b64 %r) first();
      .global .u32 private[2] = {3, 4};
      .global .u64 pointer = generic(private)+4;
      .visible .func (.reg .b64 %r) chosen() { mov.b64 %r, 5; }
      .func (.reg .b64 %r) second() {
        ld.u64 %r, [pointer];
        ld.u32 %r, [%r];
      }
      .visible .global .u64 table[] = {first, second, chosen};)",
                                   .body = R"(
        mad.lo.u64 %x, %t, 8, table;
        ld.global.u64 %x, [%x];
        type: .callprototype (.reg .b64 _) _ ();
        call (%d), %x, (), type)",
                                   .threads = 3});
  EXPECT_EQ(result.values, (Values{1, 4, 5}));
}

TEST(ExecutionTest, DynamicSharedMemoryEndsWhereTheLaunchSays) {
  TestKernel kernel{.declarations = ".extern .shared .align 8 .b8 dynamic[];",
                    .body = "st.shared.u64 [dynamic+8], 1",
                    .dynamic_shared_bytes = 16};
  EXPECT_TRUE(kernel.Run().fault.ok());
  kernel.dynamic_shared_bytes = 15;
  ExpectFault(kernel, kOutOfRange, "shared address");
}

TEST(ExecutionTest, MallocFailsBeyondTheHeapLimit) {
  const auto result = TestKernel{.body = R"(
        call (%x), malloc, (3000000);
        set.ne.u32.u64 %d, %x, 0;
        and.b64 %d, %d, 1)",
                                 .threads = 3}
                          .Run();
  EXPECT_EQ(result.values, (Values{1, 1, 0}));
}

TEST(ExecutionTest, FaultNamesKernelThreadInstructionAndAddress) {
  ExpectFault({.body = "setp.eq.u32 %p, %t, 37; @%p st.global.u32 [64],\t1",
               .blocks = 2,
               .threads = 32},
              kOutOfRange,
              "kernel k, block (1,0,0), thread (5,0,0), at `@%p st.global.u32 "
              "[64], 1`: write of 4 bytes at 0x40 is out of bounds");
}

TEST(ExecutionTest, FaultGivesAWholeGlobalAddress) {
  const auto address_of = [](const std::string& access) {
    return TestKernel{.body = "mov.b64 %x, 0xffffa5a500001000;" + access}
        .Run()
        .fault_address;
  };
  for (const char* access :
       {"ld.u32 %d, [%x]", "ld.global.u8 %d, [%x]", "st.v2.u64 [%x], {1, 2}",
        "atom.add.u32 %d, [%x], 1", "call %x, (), type",
        "isspacep.global %p, %x; @%p st.global.u8 [%x], 0"}) {
    EXPECT_EQ(address_of(access), 0xffffa5a500001000) << access;
  }
  EXPECT_EQ(address_of("ld.shared.u32 %d, [0]"), std::nullopt);
  EXPECT_EQ(address_of("trap"), std::nullopt);
}

TEST(ExecutionTest, BadAccessesFault) {
  ExpectFault({.body = "ld.u64 %d, [%cell+24]"}, kOutOfRange, "past the end");
  ExpectFault({.body = "ld.u32 %d, [%cell+2]"}, kInvalidArgument, "misaligned");
  ExpectFault({.body = "ld.v2.u64 {%x, %y}, [%cell+8]"}, kInvalidArgument,
              "misaligned");
  ExpectFault({.declarations = ".global .u32 g;", .body = "st.u32 [g+4], 0"},
              kOutOfRange, "past the end of g");
  ExpectFault({.body = ".local .b64 v; ld.local.u64 %d, [v+8]"}, kOutOfRange,
              "local address 0x8");
  ExpectFault(
      {.body = ".shared .b32 v; cvta.shared.u64 %x, v; ld.global.u32 %d, [%x]"},
      kOutOfRange, "out of bounds");
  ExpectFault({.body = "call (%x), malloc, (8); st.u8 [%x], 0;"
                       "call free, (%x); st.u8 [%x], 0"},
              kOutOfRange, "out of bounds");
  ExpectFault({.body = "call free, (%cell)"}, kOutOfRange, "not a live block");
}

TEST(ExecutionTest, BadControlFlowFaults) {
  ExpectFault({.body = "trap"}, kAborted, "trapped");
  ExpectFault({.body = "call %cell, (), type"}, kNotFound, "not a function");
  ExpectFault({.declarations = ".func f() { call f; }", .body = "call f"},
              kResourceExhausted, "stack overflow");
  ExpectFault({.body = "shr.u32 %x, %t, 5; barrier.sync %x", .threads = 64},
              kDeadlineExceeded, "deadlock");
  ExpectFault({.declarations = ".global .b8 s[2] = {120};",
               .body = "mov.b64 %x, s; call __assertfail, (%x, %x, 3, %x, 1)"},
              kFailedPrecondition, "x:3: assertion `x` failed");
}

TEST(ExecutionTest, UnknownInstructionIsNamedWhenItRuns) {
  ExpectFault({.body = "tex.1d.v4.s32.s32 {%x, %y, %z, %d}, [t, {%x}]"},
              kUnimplemented, "unknown instruction tex.1d.v4.s32.s32");
  ExpectFault({.body = "add.odd.s32 %d, 1, 2"}, kUnimplemented,
              "unknown instruction add.odd.s32");
  ExpectFault({.body = "mov.u32 %d, %smid"}, kUnimplemented, "%smid");
  ExpectFault({.body = "call elsewhere"}, kUnimplemented,
              "no PTX for elsewhere");
  EXPECT_TRUE(
      TestKernel{.body = "mov.pred %p, 0; @%p frobnicate %d"}.Run().fault.ok());
}

TEST(ExecutionTest, MalformedTextFailsToLoad) {
  ExpectFault({.body = "add.s32 %d, 1 2"}, kInvalidArgument, "add.s32 %d, 1 2");
  ExpectFault({.body = "{ ret"}, kInvalidArgument, "expected '}'");
  ExpectFault({.declarations = ".global .u8 a[1] = {1, 2};", .body = "ret"},
              kInvalidArgument, "initialiser");
  ExpectFault({.other_unit = ".visible .entry k() { ret; }", .body = "ret"},
              kInvalidArgument, "k is defined twice");
}

}  // namespace
}  // namespace omprr::sim::ptx
