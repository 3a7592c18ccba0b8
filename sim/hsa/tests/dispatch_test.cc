#include <bit>
#include <fstream>
#include <numeric>
#include <string>

#include "sim/hsa/simulator.h"
#include "sim/hsa/tests/fixture.h"

namespace omprr::sim::hsa {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;

class DispatchTest : public RuntimeTest {
 protected:
  // What the failing dispatch prints.
  std::string FailureOf(const Packet& packet) {
    testing::internal::CaptureStderr();
    EXPECT_FALSE(Dispatch(packet));
    return testing::internal::GetCapturedStderr();
  }
};

TEST_F(DispatchTest, RelocatesBothCodeObjectVersions) {
  for (const char* version : {"v5", "v6"}) {
    EXPECT_SUCCESS(Load(CodeObject(version)));
    const uint64_t table =
        SymbolInfo("table", HSA_EXECUTABLE_SYMBOL_INFO_VARIABLE_ADDRESS);
    const int32_t changed = 33;
    EXPECT_SUCCESS(
        hsa_memory_copy(reinterpret_cast<void*>(table + 8), &changed, 4));
    void* data = Upload({0});
    EXPECT_TRUE(Dispatch(MakePacket("read_third", data)));
    EXPECT_THAT(Download(data, 1), ElementsAre(33));
  }
}

TEST_F(DispatchTest, RunsThreeDimensions) {
  void* data = Upload(Words(12));
  Packet packet = MakePacket("coordinates", data, 1, 2);
  packet.setup = 3;
  packet.workgroup_size_y = packet.grid_size_y = 3;
  packet.grid_size_z = 2;
  EXPECT_TRUE(Dispatch(packet));
  EXPECT_EQ(Download(data, 12),
            Words({0, 1, 10, 11, 20, 21, 100, 101, 110, 111, 120, 121}));
}

TEST_F(DispatchTest, WavesShareLdsAcrossABarrier) {
  Words words(256);
  std::iota(words.begin(), words.end(), 0);
  void* data = Upload(words);
  EXPECT_TRUE(Dispatch(MakePacket("reverse", data, 1, 256)));
  EXPECT_EQ(Download(data, 256), Words(words.rbegin(), words.rend()));
}

TEST_F(DispatchTest, AFullQueueDrains) {
  void* data = Upload({0});
  Packet packet = MakePacket("increment", data);
  hsa_signal_store_relaxed(packet.completion_signal, 200);
  for (int i = 0; i < 200; ++i) Submit(packet);
  EXPECT_TRUE(Completes(packet.completion_signal));
  EXPECT_THAT(Download(data, 1), ElementsAre(200));
}

TEST_F(DispatchTest, ABarrierPacketHoldsTheQueue) {
  const hsa_signal_t gate = NewSignal();
  Submit(std::bit_cast<Packet>(hsa_barrier_and_packet_t{
      .header = HSA_PACKET_TYPE_BARRIER_AND, .dep_signal = {gate}}));
  const Packet packet = MakePacket("increment", Upload({0}));
  Submit(packet);
  EXPECT_FALSE(Completes(packet.completion_signal, 0.01));
  hsa_signal_store_screlease(gate, 0);
  EXPECT_TRUE(Completes(packet.completion_signal));
}

TEST_F(DispatchTest, AWorkgroupMayWaitForALaterOne) {
  EXPECT_TRUE(Dispatch(MakePacket("wait_for_last", Upload({0, 4}), 4)));
}

TEST_F(DispatchTest, UnderASeedEachWorkgroupCanWaitForTheOneBefore) {
  Restart("OMPRR_SIM_SEED", "1");
  void* data = Upload({0});
  EXPECT_TRUE(Dispatch(MakePacket("wait_in_line", data, 1500)));
  EXPECT_THAT(Download(data, 1), ElementsAre(1500));
}

TEST_F(DispatchTest, AWaitTimesOutOnAKernelThatNeverEnds) {
  const Packet packet = MakePacket("wait_for_last", Upload({0, 2}));
  Submit(packet);
  EXPECT_FALSE(Completes(packet.completion_signal, 0.05));
  EXPECT_SUCCESS(hsa_queue_destroy(queue_));
}

TEST_F(DispatchTest, ASeedExposesARaceAndRepeatsIt) {
  const auto count = [&](const char* seed) {
    Restart("OMPRR_SIM_SEED", seed);
    void* data = Upload({0});
    EXPECT_TRUE(Dispatch(MakePacket("race", data, 16, 256)));
    return Download(data, 1)[0];
  };
  EXPECT_EQ(count("0"), 64);
  const int32_t shuffled = count("1");
  EXPECT_LT(shuffled, 64);
  EXPECT_EQ(count("1"), shuffled);
}

TEST_F(DispatchTest, ReportsAnOverrunWithItsAddress) {
  auto* data = static_cast<int32_t*>(Upload(Words(63)));
  EXPECT_THAT(
      FailureOf(MakePacket("increment", data, 1, 64)),
      AllOf(HasSubstr("kernel increment"), HasSubstr("global_load_dword"),
            HasSubstr("0 bytes past the end")));
  EXPECT_EQ(memory_fault_->virtual_address,
            reinterpret_cast<uint64_t>(data + 63));
}

TEST_F(DispatchTest, ReportsAStackOverflow) {
  Packet packet = MakePacket("recurse", Upload({20}));
  packet.private_segment_size = 4096;
  EXPECT_TRUE(Dispatch(packet));
  EXPECT_THAT(Download(*static_cast<void**>(packet.kernarg_address), 1),
              ElementsAre(21));
  packet = MakePacket("recurse", Upload({1000}));
  packet.private_segment_size = 4096;
  EXPECT_THAT(FailureOf(packet),
              HasSubstr("outside the 4096 bytes of scratch"));
  EXPECT_EQ(queue_error_, HSA_STATUS_ERROR_MEMORY_APERTURE_VIOLATION);
}

TEST_F(DispatchTest, ReportsATrap) {
  EXPECT_THAT(FailureOf(MakePacket("trap", Upload({0}))),
              HasSubstr("s_trap 2"));
  EXPECT_EQ(queue_error_, HSA_STATUS_ERROR_EXCEPTION);
}

TEST_F(DispatchTest, NamesAnUnknownInstruction) {
  EXPECT_THAT(FailureOf(MakePacket("matrix", Upload({0, 0}))),
              HasSubstr("does not implement v_mfma_f32_4x4x1f32"));
  EXPECT_EQ(queue_error_, HSA_STATUS_ERROR_ILLEGAL_INSTRUCTION);
}

TEST_F(DispatchTest, AbortsIfNobodyTakesTheError) {
  EXPECT_SUCCESS(hsa_queue_create(gpus_[0], 64, HSA_QUEUE_TYPE_SINGLE, nullptr,
                                  nullptr, 0, 0, &queue_));
  EXPECT_DEATH(Dispatch(MakePacket("trap", Upload({0}))), "no handler took");
}

TEST_F(DispatchTest, RejectsMalformedPackets) {
  const auto error = [&](void (*spoil)(Packet&)) {
    Restart("OMPRR_SIM_SEED", "0");
    Packet packet = MakePacket("reverse", Upload(Words(256)), 1, 256);
    spoil(packet);
    EXPECT_FALSE(Dispatch(packet));
    return queue_error_.value_or(HSA_STATUS_ERROR_MEMORY_FAULT);
  };
  EXPECT_EQ(error([](Packet& p) { p.header = 0x1409; }),
            HSA_STATUS_ERROR_INVALID_PACKET_FORMAT);
  EXPECT_EQ(error([](Packet& p) { p.reserved2 = 1; }),
            HSA_STATUS_ERROR_INVALID_PACKET_FORMAT);
  EXPECT_EQ(error([](Packet& p) { p.setup = 0; }),
            HSA_STATUS_ERROR_INCOMPATIBLE_ARGUMENTS);
  EXPECT_EQ(error([](Packet& p) { p.grid_size_y = 2; }),
            HSA_STATUS_ERROR_INCOMPATIBLE_ARGUMENTS);
  EXPECT_EQ(error([](Packet& p) { p.grid_size_x = p.workgroup_size_x = 2048; }),
            HSA_STATUS_ERROR_INVALID_ARGUMENT);
  EXPECT_EQ(error([](Packet& p) { p.group_segment_size = 0; }),
            HSA_STATUS_ERROR_INVALID_ALLOCATION);
  EXPECT_EQ(error([](Packet& p) { p.kernel_object += 4; }),
            HSA_STATUS_ERROR_INVALID_CODE_OBJECT);
  EXPECT_EQ(error([](Packet& p) { p.kernarg_address = nullptr; }),
            HSA_STATUS_ERROR_MEMORY_FAULT);
}

TEST_F(DispatchTest, RejectsADestroyedCompletionSignal) {
  const Packet packet = MakePacket("increment", Upload({0}));
  EXPECT_SUCCESS(hsa_signal_destroy(packet.completion_signal));
  Submit(packet);
  EXPECT_FALSE(Completes(NewSignal(), 0.001));
  EXPECT_EQ(queue_error_, HSA_STATUS_ERROR_INVALID_SIGNAL);
}

TEST_F(DispatchTest, TimesOnlyProfiledDispatches) {
  hsa_amd_profiling_dispatch_time_t time = {};
  for (const bool profiled : {false, true}) {
    EXPECT_SUCCESS(hsa_amd_profiling_set_profiler_enabled(queue_, profiled));
    const Packet packet = MakePacket("increment", Upload({0}));
    EXPECT_TRUE(Dispatch(packet));
    EXPECT_EQ(
        hsa_amd_profiling_get_dispatch_time(gpus_[0], packet.completion_signal,
                                            &time),
        profiled ? HSA_STATUS_SUCCESS : HSA_STATUS_ERROR_INVALID_ARGUMENT);
  }
  EXPECT_LT(time.start, time.end);
}

TEST_F(DispatchTest, ListsTheLastLaunchsApproximateInstructions) {
  void* data = Upload({std::bit_cast<int32_t>(3.0f)});
  EXPECT_TRUE(Dispatch(MakePacket("estimate", data)));
  EXPECT_THAT(Download(data, 1), ElementsAre(std::bit_cast<int32_t>(8.0f)));
  EXPECT_STREQ(omprr_simulated_approximate_instructions(), "v_exp_f32");
  EXPECT_TRUE(Dispatch(MakePacket("increment", data)));
  EXPECT_STREQ(omprr_simulated_approximate_instructions(), "");
}

TEST_F(DispatchTest, LogsThePacketItsArgumentsAndWrittenGlobals) {
  const std::string path = testing::TempDir() + "launches.jsonl";
  Restart("OMPRR_SIM_LOG", path);
  const uint64_t table =
      SymbolInfo("table", HSA_EXECUTABLE_SYMBOL_INFO_VARIABLE_ADDRESS);
  const int32_t zero = 0;
  EXPECT_SUCCESS(hsa_memory_copy(reinterpret_cast<void*>(table), &zero, 4));
  EXPECT_TRUE(
      Dispatch(MakePacket("increment", Upload({1, 2, 3, 4, 5, 6}), 3, 2)));
  std::string line;
  std::getline(std::ifstream(path) >> std::ws, line);
  for (const char* part :
       {R"("kernel":"increment")", R"("grid":[3,1,1])", R"("block":[2,1,1])",
        R"("header":5122)", R"("grid_size_x":6)",
        R"("contents":["0x0000000200000001",)",
        R"({"name":"hidden_block_count_x","value":"0x00000003"})",
        R"("globals":{"table":["0x0000001400000000",)"}) {
    EXPECT_THAT(line, HasSubstr(part));
  }
}

}  // namespace
}  // namespace omprr::sim::hsa
