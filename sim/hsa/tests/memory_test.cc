#include <sys/resource.h>

#include <cstdlib>

#include "sim/hsa/tests/fixture.h"

namespace omprr::sim::hsa {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using MemoryTest = RuntimeTest;
using SystemTest = RuntimeTest;

constexpr int32_t kPoison = static_cast<int32_t>(0xcdcdcdcd);
constexpr hsa_status_t kInvalid = HSA_STATUS_ERROR_INVALID_ARGUMENT;

TEST_F(SystemTest, DescribesTheConfiguredGpu) {
  Restart("OMPRR_SIM_HSA_ARCH", "gfx90a:xnack+");
  char text[64] = {};
  EXPECT_SUCCESS(hsa_agent_get_info(
      gpus_[0],
      static_cast<hsa_agent_info_t>(int{HSA_AMD_AGENT_INFO_PRODUCT_NAME}),
      text));
  EXPECT_THAT(text, HasSubstr("simulated"));
  hsa_isa_t isa;
  EXPECT_SUCCESS(hsa_agent_get_info(gpus_[0], HSA_AGENT_INFO_ISA, &isa));
  EXPECT_SUCCESS(hsa_isa_get_info_alt(isa, HSA_ISA_INFO_NAME, text));
  EXPECT_STREQ(text, "amdgcn-amd-amdhsa--gfx90a:sramecc+:xnack+");
}

TEST_F(SystemTest, RefusesCallsAfterShutDownAndBadSettings) {
  EXPECT_SUCCESS(hsa_shut_down());
  EXPECT_EQ(hsa_queue_destroy(queue_), HSA_STATUS_ERROR_NOT_INITIALIZED);
  setenv("OMPRR_SIM_HSA_ARCH", "gfx1100", 1);
  EXPECT_EQ(hsa_init(), kInvalid);
  unsetenv("OMPRR_SIM_HSA_ARCH");
}

TEST_F(SystemTest, FailsTheCallThatItIsToldTo) {
  Restart("OMPRR_SIM_FAIL", "hsa_signal_create:2=4104");
  hsa_signal_t signal;
  EXPECT_SUCCESS(hsa_signal_create(0, 0, nullptr, &signal));
  EXPECT_EQ(hsa_signal_create(0, 0, nullptr, &signal),
            HSA_STATUS_ERROR_OUT_OF_RESOURCES);
  EXPECT_SUCCESS(hsa_signal_create(0, 0, nullptr, &signal));
}

TEST_F(SystemTest, CatchesStaleHandles) {
  const hsa_signal_t signal = NewSignal();
  EXPECT_SUCCESS(hsa_signal_destroy(signal));
  EXPECT_EQ(hsa_signal_destroy(signal), HSA_STATUS_ERROR_INVALID_SIGNAL);
  EXPECT_DEATH(hsa_signal_load_relaxed(signal), "is not a signal");
  EXPECT_EQ(hsa_executable_freeze(executable_, ""),
            HSA_STATUS_ERROR_FROZEN_EXECUTABLE);
}

TEST_F(SystemTest, ChecksCodeObjects) {
  EXPECT_EQ(Load(CodeObject("xnack")), HSA_STATUS_ERROR_INCOMPATIBLE_ARGUMENTS);
  const std::string whole = CodeObject("v5");
  for (size_t size = 1; size < whole.size(); size += 499) {
    EXPECT_EQ(Load(whole.substr(0, size)),
              HSA_STATUS_ERROR_INVALID_CODE_OBJECT);
  }
}

TEST_F(SystemTest, CanLookLikeRocm5) {
  Restart("OMPRR_SIM_HSA_ROCM", "5");
  bool supported = false;
  EXPECT_EQ(hsa_system_get_info(HSA_AMD_SYSTEM_INFO_VIRTUAL_MEM_API_SUPPORTED,
                                &supported),
            kInvalid);
  void* address = nullptr;
  EXPECT_EQ(hsa_amd_vmem_address_reserve(&address, 4096, 0, 0),
            HSA_STATUS_ERROR);
  EXPECT_EQ(Load(CodeObject("v6")), HSA_STATUS_ERROR_INVALID_CODE_OBJECT);
}

TEST_F(MemoryTest, DeviceMemoryIsPoisonedBoundedAndOutOfTheHostsReach) {
  void* memory = Allocate(device_pool_, 8);
  EXPECT_THAT(Download(memory, 2), ElementsAre(kPoison, kPoison));
  char bytes[9];
  EXPECT_EQ(hsa_memory_copy(bytes, memory, 9), kInvalid);
  EXPECT_DEATH(*static_cast<volatile char*>(memory) = 1, "");
  EXPECT_SUCCESS(hsa_amd_memory_pool_free(memory));
  EXPECT_EQ(hsa_memory_copy(bytes, memory, 1), kInvalid);
  EXPECT_EQ(hsa_amd_memory_pool_free(memory), kInvalid);
}

TEST_F(MemoryTest, ALargeAllocationCostsNoRealMemoryButCountsAgainstTheLimit) {
  Restart("OMPRR_SIM_MEMORY_LIMIT", "600M");
  void* memory = Allocate(device_pool_, 512 << 20);
  rusage usage;
  getrusage(RUSAGE_SELF, &usage);
  EXPECT_LT(usage.ru_maxrss, 256 << 10);
  EXPECT_EQ(hsa_amd_memory_pool_allocate(device_pool_, 100 << 20, 0, &memory),
            HSA_STATUS_ERROR_OUT_OF_RESOURCES);
}

TEST_F(MemoryTest, ACopyNeedsLockedMemoryAndHappensOnlyWhenAwaited) {
  void* device = Upload({0});
  int32_t host = 42;
  const hsa_signal_t done = NewSignal();
  const auto copy = [&](void* from) {
    return hsa_amd_memory_async_copy(device, gpus_[0], from, cpu_, 4, 0,
                                     nullptr, done);
  };
  void* locked = nullptr;
  EXPECT_SUCCESS(hsa_amd_memory_lock(&host, 4, nullptr, 0, &locked));
  EXPECT_EQ(copy(&host), kInvalid);
  EXPECT_SUCCESS(copy(locked));

  // A kernel that does not depend on the copy overtakes it.
  EXPECT_TRUE(Dispatch(MakePacket("increment", device)));
  EXPECT_THAT(Download(device, 1), ElementsAre(1));
  EXPECT_TRUE(Completes(done));
  EXPECT_THAT(Download(device, 1), ElementsAre(42));

  EXPECT_SUCCESS(copy(locked));
  EXPECT_SUCCESS(hsa_amd_memory_unlock(&host));
  hsa_signal_store_relaxed(done, 1);
  EXPECT_FALSE(Completes(done, 0.001));
  EXPECT_TRUE(memory_fault_.has_value());
}

TEST_F(MemoryTest, AccessIsPerAgent) {
  Restart("OMPRR_SIM_HSA_DEVICES", "2");
  void* from = Upload({5});
  void* to = Allocate(kernarg_pool_, 4);
  const hsa_signal_t done = NewSignal();
  const auto copy = [&] {
    return hsa_amd_memory_async_copy(to, cpu_, from, gpus_[1], 4, 0, nullptr,
                                     done);
  };
  EXPECT_SUCCESS(hsa_amd_agents_allow_access(1, &gpus_[1], nullptr, to));
  EXPECT_EQ(copy(), kInvalid);
  EXPECT_SUCCESS(hsa_amd_agents_allow_access(1, &gpus_[1], nullptr, from));
  EXPECT_SUCCESS(copy());
  while (hsa_signal_load_scacquire(done) != 0) {  // Polling is waiting too.
  }
  EXPECT_EQ(*static_cast<int32_t*>(to), 5);
}

TEST_F(MemoryTest, AWantedAddressIsAHint) {
  constexpr uint64_t kWanted = 0x2345'6789'a000;
  const auto reserve = [] {
    void* address = nullptr;
    EXPECT_SUCCESS(hsa_amd_vmem_address_reserve(&address, 4096, kWanted, 0));
    return reinterpret_cast<uint64_t>(address);
  };
  EXPECT_EQ(reserve(), kWanted);
  EXPECT_NE(reserve(), kWanted);
  Restart("OMPRR_SIM_REFUSE_ADDRESSES", "1");
  EXPECT_NE(reserve(), kWanted);
}

TEST_F(MemoryTest, AMappingHasOnlyTheAccessThatWasSet) {
  void* address = nullptr;
  hsa_amd_vmem_alloc_handle_t handle;
  EXPECT_SUCCESS(hsa_amd_vmem_address_reserve(&address, 8192, 0, 0));
  EXPECT_EQ(hsa_amd_vmem_handle_create(device_pool_, 100, MEMORY_TYPE_PINNED, 0,
                                       &handle),
            kInvalid);
  EXPECT_SUCCESS(hsa_amd_vmem_handle_create(device_pool_, 4096,
                                            MEMORY_TYPE_PINNED, 0, &handle));
  EXPECT_SUCCESS(hsa_amd_vmem_map(address, 4096, 0, handle, 0));
  int32_t word = 0;
  EXPECT_EQ(hsa_memory_copy(&word, address, 4), kInvalid);

  hsa_amd_memory_access_desc_t access = {HSA_ACCESS_PERMISSION_RW, gpus_[0]};
  EXPECT_SUCCESS(hsa_amd_vmem_set_access(address, 4096, &access, 1));
  EXPECT_TRUE(Dispatch(MakePacket("increment", address)));
  EXPECT_THAT(Download(address, 1), ElementsAre(kPoison + 1));

  access.permissions = HSA_ACCESS_PERMISSION_RO;
  EXPECT_SUCCESS(hsa_amd_vmem_set_access(address, 4096, &access, 1));
  ASSERT_FALSE(Dispatch(MakePacket("increment", address)));
  EXPECT_EQ(memory_fault_->fault_reason_mask, HSA_AMD_MEMORY_FAULT_READ_ONLY);

  EXPECT_EQ(hsa_amd_vmem_address_free(address, 8192), kInvalid);
  EXPECT_SUCCESS(hsa_amd_vmem_unmap(address, 4096));
  EXPECT_SUCCESS(hsa_amd_vmem_handle_release(handle));
  EXPECT_SUCCESS(hsa_amd_vmem_address_free(address, 8192));
}

TEST_F(MemoryTest, KernelsReachHostMemoryOnlyWithXnack) {
  int32_t host = 1;
  EXPECT_FALSE(Dispatch(MakePacket("increment", &host)));
  Restart("OMPRR_SIM_HSA_ARCH", "gfx90a:xnack+");
  EXPECT_TRUE(Dispatch(MakePacket("increment", &host)));
  EXPECT_EQ(host, 2);
  EXPECT_FALSE(Dispatch(MakePacket("increment", nullptr)));
}

}  // namespace
}  // namespace omprr::sim::hsa
