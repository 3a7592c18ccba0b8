#ifndef OMPRR_SIM_HSA_TESTS_FIXTURE_H_
#define OMPRR_SIM_HSA_TESTS_FIXTURE_H_

#include <hsa/hsa.h>
#include <hsa/hsa_ext_amd.h>

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "gmock/gmock.h"
#include "gtest/gtest.h"

#define EXPECT_SUCCESS(call) EXPECT_EQ(call, HSA_STATUS_SUCCESS)

namespace omprr::sim::hsa {

// Uses the runtime through its public API only, as a plugin does.
class RuntimeTest : public testing::Test {
 protected:
  using Words = std::vector<int32_t>;
  using Packet = hsa_kernel_dispatch_packet_t;

  void SetUp() override { Start(); }
  void TearDown() override;

  // Starts a fresh runtime with one more setting.
  void Restart(const char* variable, const std::string& value);

  static std::string CodeObject(const std::string& name);
  hsa_status_t Load(const std::string& code_object);
  uint64_t SymbolInfo(const std::string& name,
                      hsa_executable_symbol_info_t attribute);

  void* Allocate(hsa_amd_memory_pool_t pool, size_t size);
  void* Upload(const Words& words);
  static Words Download(const void* device, size_t count);
  static hsa_signal_t NewSignal();
  static bool Completes(hsa_signal_t signal, double seconds = 20);

  Packet MakePacket(const std::string& kernel, void* argument,
                    uint32_t workgroups = 1, uint16_t workgroup_size = 1);
  void Submit(const Packet& packet);
  // False as soon as an error is reported.
  bool Dispatch(const Packet& packet);

  hsa_agent_t cpu_ = {};
  std::vector<hsa_agent_t> gpus_;
  hsa_amd_memory_pool_t device_pool_ = {};
  hsa_amd_memory_pool_t kernarg_pool_ = {};
  hsa_executable_t executable_ = {};
  hsa_queue_t* queue_ = nullptr;
  std::optional<int> queue_error_;
  std::optional<hsa_amd_gpu_memory_fault_info_t> memory_fault_;

 private:
  void Start();

  std::vector<const char*> variables_;
};

}  // namespace omprr::sim::hsa

#endif  // OMPRR_SIM_HSA_TESTS_FIXTURE_H_
