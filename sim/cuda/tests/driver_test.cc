// The Driver API's rules, as a caller meets them.

#include <cuda.h>
#include <elf.h>
#include <gtest/gtest.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstdlib>
#include <cstring>
#include <functional>
#include <string>
#include <thread>

#include "sim/cuda/simulator.h"

namespace {

constexpr unsigned kPoison = 0xcdcdcdcd;

constexpr char kPtx[] = R"(
.version 8.5
.target sm_90
.address_size 64
.visible .global .u32 counter = 5;
.visible .entry store(.param .u32 value, .param .u64 out) .maxntid 64 {
  .reg .b32 %r;
  .reg .b64 %rd;
  ld.param.u32 %r, [value];
  ld.param.u64 %rd, [out];
  st.global.u32 [%rd], %r;
}
.visible .entry approximate() {
  .reg .f32 %f;
  sin.approx.f32 %f, 1.0;
  ex2.approx.f32 %f, %f;
})";

// Two plain calls cost much less to compile than GoogleTest's macros do.
void Expect(CUresult expected, CUresult actual, int line = __builtin_LINE()) {
  EXPECT_EQ(actual, expected) << "at line " << line;
}
void Ok(CUresult actual, int line = __builtin_LINE()) {
  Expect(CUDA_SUCCESS, actual, line);
}

// A fault lasts, and the settings are read once, so some tests need a process.
void InNewProcess(const std::function<void()>& body) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  const auto run = [&] {
    body();
    std::exit(testing::Test::HasFailure() ? 1 : 0);
  };
  EXPECT_EXIT(run(), testing::ExitedWithCode(0), "");
}

class DriverTest : public testing::Test {
 protected:
  void SetUp() override {
    Ok(cuInit(0));
    Ok(cuDevicePrimaryCtxRetain(&context_, 0));
    Ok(cuCtxSetCurrent(context_));
    Ok(cuStreamCreate(&stream_, CU_STREAM_NON_BLOCKING));
    Ok(cuModuleLoadData(&module_, kPtx));
    Ok(cuModuleGetFunction(&store_, module_, "store"));
    Ok(cuMemAlloc(&word_, sizeof(unsigned)));
  }
  void TearDown() override { Ok(cuDevicePrimaryCtxRelease(0)); }

  CUresult Store(unsigned value, CUdeviceptr to, CUstream stream,
                 unsigned threads = 1, unsigned shared = 0) {
    void* parameters[] = {&value, &to};
    return cuLaunchKernel(store_, 1, 1, 1, threads, 1, 1, shared, stream,
                          parameters, nullptr);
  }

  static unsigned Read(CUdeviceptr from) {
    unsigned value = 0;
    Ok(cuMemcpyDtoH(&value, from, sizeof(value)));
    return value;
  }

  CUcontext context_ = nullptr;
  CUstream stream_ = nullptr;
  CUmodule module_ = nullptr;
  CUfunction store_ = nullptr;
  CUdeviceptr word_ = 0;
};

TEST_F(DriverTest, SaysThatItIsSimulated) {
  char name[64];
  Ok(cuDeviceGetName(name, sizeof(name), 0));
  EXPECT_STREQ(name, "omprr simulated sm_90");
}

TEST_F(DriverTest, WorkStaysUndoneUntilSomethingWaitsForIt) {
  unsigned copied = 0;
  Ok(Store(1, word_, stream_));
  Ok(cuMemcpyDtoHAsync(&copied, word_, sizeof(copied), stream_));
  EXPECT_EQ(Read(word_), kPoison) << "the null stream must not wait for it";
  Expect(CUDA_ERROR_NOT_READY, cuStreamQuery(stream_));
  EXPECT_EQ(copied, 0);
  Ok(cuStreamQuery(stream_));
  EXPECT_EQ(copied, 1);
}

TEST_F(DriverTest, NullStreamIsOrderedOnlyWithBlockingStreams) {
  CUstream blocking = nullptr;
  Ok(cuStreamCreate(&blocking, CU_STREAM_DEFAULT));
  Ok(Store(2, word_, blocking));
  EXPECT_EQ(Read(word_), 2);

  unsigned copied = 0;
  Ok(cuMemsetD8(word_, 1, sizeof(unsigned)));
  Ok(cuMemcpyDtoHAsync(&copied, word_, sizeof(copied), stream_));
  Ok(cuStreamSynchronize(stream_));
  EXPECT_EQ(copied, 2);
  EXPECT_EQ(Read(word_), 0x01010101);
}

TEST_F(DriverTest, PageableSourceIsStagedButPinnedSourceIsReadLate) {
  unsigned pageable = 1;
  Ok(cuMemcpyHtoDAsync(word_, &pageable, sizeof(unsigned), nullptr));
  pageable = 2;
  EXPECT_EQ(Read(word_), 1);

  void* pinned = nullptr;
  Ok(cuMemAllocHost(&pinned, sizeof(unsigned)));
  Ok(cuMemcpyHtoDAsync(word_, pinned, sizeof(unsigned), nullptr));
  *static_cast<unsigned*>(pinned) = 3;
  EXPECT_EQ(Read(word_), 3);
}

TEST_F(DriverTest, EventsOrderStreamsAndTimeKernels) {
  CUevent start = nullptr;
  CUevent end = nullptr;
  float milliseconds = 0;
  Ok(cuEventCreate(&start, 0));
  Ok(cuEventCreate(&end, 0));
  Expect(CUDA_ERROR_INVALID_HANDLE,
         cuEventElapsedTime(&milliseconds, start, end));
  Ok(cuEventRecord(start, stream_));
  Ok(Store(4, word_, stream_));
  Ok(cuEventRecord(end, stream_));
  Expect(CUDA_ERROR_NOT_READY, cuEventElapsedTime(&milliseconds, start, end));
  Ok(cuStreamWaitEvent(nullptr, end, 0));
  EXPECT_EQ(Read(word_), 4);
  Ok(cuEventElapsedTime(&milliseconds, start, end));
  EXPECT_GT(milliseconds, 0);
}

TEST_F(DriverTest, FaultOutlivesItsContext) {
  InNewProcess([&] {
    testing::internal::CaptureStderr();
    Ok(Store(1, 64, stream_));
    Expect(CUDA_ERROR_ILLEGAL_ADDRESS, cuStreamSynchronize(stream_));
    Expect(CUDA_ERROR_ILLEGAL_ADDRESS, cuMemAlloc(&word_, 4));
    EXPECT_EQ(testing::internal::GetCapturedStderr(),
              "simulated CUDA driver: kernel store, block (0,0,0), thread "
              "(0,0,0), at `st.global.u32 [%rd], %r`: write of 4 bytes at 0x40 "
              "is out of bounds: not device memory\n");
    Ok(cuDevicePrimaryCtxRelease(0));
    Expect(CUDA_ERROR_ILLEGAL_ADDRESS, cuDevicePrimaryCtxRetain(&context_, 0));
  });
}

TEST_F(DriverTest, ReleasingTheContextFreesWhatItOwns) {
  Ok(cuDevicePrimaryCtxRelease(0));
  Expect(CUDA_ERROR_CONTEXT_IS_DESTROYED, cuCtxSynchronize());
  Ok(cuDevicePrimaryCtxRetain(&context_, 0));
  Ok(cuCtxSynchronize());
  Expect(CUDA_ERROR_INVALID_HANDLE, cuStreamSynchronize(stream_));
  Expect(CUDA_ERROR_INVALID_VALUE, cuMemFree(word_));
}

TEST_F(DriverTest, ContextIsPerThreadAndStacks) {
  std::thread([this] {
    CUdeviceptr address = 0;
    CUcontext popped = nullptr;
    Expect(CUDA_ERROR_INVALID_CONTEXT, cuMemAlloc(&address, 4));
    Ok(Store(1, word_, stream_));
    Ok(cuCtxPushCurrent(context_));
    Ok(cuMemAlloc(&address, 4));
    Ok(cuCtxPopCurrent(&popped));
    EXPECT_EQ(popped, context_);
    Expect(CUDA_ERROR_INVALID_CONTEXT, cuCtxPopCurrent(&popped));
  }).join();
}

TEST_F(DriverTest, ForkedChildCannotUseIt) {
  const pid_t child = fork();
  if (child == 0) _exit(cuCtxSynchronize());
  int status = 0;
  waitpid(child, &status, 0);
  EXPECT_EQ(WEXITSTATUS(status), CUDA_ERROR_NOT_INITIALIZED);
}

TEST_F(DriverTest, RefusesBadCopiesAndHandles) {
  unsigned host[2] = {};
  Expect(CUDA_ERROR_INVALID_VALUE, cuMemcpyHtoD(word_, host, sizeof(host)));
  Expect(CUDA_ERROR_INVALID_VALUE,
         cuMemcpyDtoH(reinterpret_cast<void*>(word_), word_, 4));
  Expect(CUDA_ERROR_INVALID_VALUE, cuMemFree(word_ + 1));
  Expect(CUDA_ERROR_INVALID_VALUE, cuMemAlloc(&word_, 0));
  Expect(CUDA_ERROR_INVALID_DEVICE, cuDevicePrimaryCtxRetain(&context_, 1));
  Ok(cuModuleUnload(module_));
  Expect(CUDA_ERROR_INVALID_HANDLE, Store(1, word_, stream_));
  Expect(CUDA_ERROR_INVALID_HANDLE, cuModuleUnload(module_));
}

TEST_F(DriverTest, ChecksALaunchsGeometryAndSharedMemory) {
  int most = 0;
  Ok(cuFuncGetAttribute(&most, CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK,
                        store_));
  EXPECT_EQ(most, 64);
  Expect(CUDA_ERROR_INVALID_VALUE, Store(1, word_, stream_, /*threads=*/65));
  Expect(CUDA_ERROR_INVALID_VALUE, Store(1, word_, stream_, /*threads=*/0));
  Expect(CUDA_ERROR_INVALID_VALUE, Store(1, word_, stream_, 1, 49 << 10));
  Ok(cuFuncSetAttribute(store_, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
                        49 << 10));
  Ok(Store(1, word_, stream_, 1, 49 << 10));
}

TEST_F(DriverTest, ParameterBufferMustNotBeTooLong) {
  size_t offset = 0;
  size_t size = 0;
  Ok(cuFuncGetParamInfo(store_, 1, &offset, &size));
  EXPECT_EQ(offset + size, 16);
  Expect(CUDA_ERROR_INVALID_VALUE,
         cuFuncGetParamInfo(store_, 2, &offset, &size));

  CUdeviceptr buffer[] = {6, word_};
  void* extra[] = {CU_LAUNCH_PARAM_BUFFER_POINTER, buffer,
                   CU_LAUNCH_PARAM_BUFFER_SIZE, &size, CU_LAUNCH_PARAM_END};
  const auto launch = [&] {
    return cuLaunchKernel(store_, 1, 1, 1, 1, 1, 1, 0, nullptr, nullptr, extra);
  };
  size = sizeof(buffer) + 8;
  Expect(CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES, launch());
  size = sizeof(buffer);
  Ok(launch());
  buffer[0] = 7;
  EXPECT_EQ(Read(word_), 6);
}

TEST_F(DriverTest, FindsGlobalsAndRefusesBadImages) {
  CUdeviceptr address = 0;
  size_t size = 0;
  Ok(cuModuleGetGlobal(&address, &size, module_, "counter"));
  EXPECT_EQ(size, 4);
  EXPECT_EQ(Read(address), 5);
  Expect(CUDA_ERROR_NOT_FOUND,
         cuModuleGetGlobal(&address, &size, module_, "store"));
  Expect(CUDA_ERROR_NOT_FOUND,
         cuModuleGetFunction(&store_, module_, "counter"));
  Expect(CUDA_ERROR_INVALID_PTX, cuModuleLoadData(&module_, "not PTX"));
  Expect(CUDA_ERROR_INVALID_PTX,
         cuModuleLoadData(&module_, ".version 8.7\n.target sm_100"));
  const char other_elf[64] = "\177ELF";
  Expect(CUDA_ERROR_INVALID_IMAGE, cuModuleLoadData(&module_, other_elf));
}

TEST_F(DriverTest, RefusesDeepScopes) {
  const auto load = [&](int depth) {
    const std::string ptx = ".version 8.5\n.entry k()" +
                            std::string(depth, '{') + std::string(depth, '}');
    return cuModuleLoadData(&module_, ptx.c_str());
  };
  Ok(load(257));
  Expect(CUDA_ERROR_INVALID_PTX, load(258));
}

TEST_F(DriverTest, ReadsACubinWhoseSectionTableIsMisaligned) {
  const Elf64_Ehdr header = {
      .e_ident = {0x7f, 'E', 'L', 'F', ELFCLASS64, ELFDATA2LSB, EV_CURRENT},
      .e_machine = EM_CUDA,
      .e_shoff = sizeof(header) + 1,
      .e_shentsize = sizeof(Elf64_Shdr),
      .e_shnum = 2};
  alignas(Elf64_Ehdr) char cubin[256] = {};
  std::memcpy(cubin, &header, sizeof(header));
  Expect(CUDA_ERROR_INVALID_IMAGE, cuModuleLoadData(&module_, cubin));
}

TEST_F(DriverTest, ReportsTheLastLaunchsApproximateInstructions) {
  CUfunction kernel = nullptr;
  Ok(cuModuleGetFunction(&kernel, module_, "approximate"));
  Ok(cuLaunchKernel(kernel, 1, 1, 1, 1, 1, 1, 0, nullptr, nullptr, nullptr));
  Ok(cuCtxSynchronize());
  EXPECT_STREQ(omprr_simulated_approximate_instructions(),
               "ex2.approx.f32,sin.approx.f32");
  Ok(Store(1, word_, nullptr));
  Ok(cuCtxSynchronize());
  EXPECT_STREQ(omprr_simulated_approximate_instructions(), "");
}

TEST_F(DriverTest, VirtualMemoryGoesWhereItIsAskedAndFaultsOnceUnmapped) {
  const CUmemLocation device = {CU_MEM_LOCATION_TYPE_DEVICE, 0};
  const CUmemAllocationProp properties = {.type = CU_MEM_ALLOCATION_TYPE_PINNED,
                                          .location = device};
  const CUmemAccessDesc access = {device, CU_MEM_ACCESS_FLAGS_PROT_READWRITE};
  size_t granule = 0;
  Ok(cuMemGetAllocationGranularity(&granule, &properties,
                                   CU_MEM_ALLOC_GRANULARITY_MINIMUM));

  constexpr CUdeviceptr kWanted = 0x3000'0000'0000;
  CUdeviceptr address = 0;
  CUmemGenericAllocationHandle handle = 0;
  constexpr size_t kLarge = 512 << 20;
  Ok(cuMemAddressReserve(&address, 100 << 20, 0, kWanted, 0));
  EXPECT_NE(address, kWanted);
  Ok(cuMemAddressReserve(&address, kLarge, 0, kWanted - (30 << 20), 0));
  EXPECT_EQ(address, kWanted);
  Expect(CUDA_ERROR_INVALID_VALUE, cuMemCreate(&handle, 4096, &properties, 0));
  Ok(cuMemCreate(&handle, granule, &properties, 0));
  Ok(cuMemMap(address, granule, 0, handle, 0));
  Ok(cuMemRelease(handle));
  Expect(CUDA_ERROR_INVALID_VALUE, cuMemsetD8(address, 0, 4));
  Ok(cuMemSetAccess(address, granule, &access, 1));
  Ok(Store(8, address, nullptr));
  EXPECT_EQ(Read(address), 8);

  InNewProcess([&] {
    Ok(Store(9, address, nullptr));
    Ok(cuMemUnmap(address, granule));
    Expect(CUDA_ERROR_ILLEGAL_ADDRESS, cuCtxSynchronize());
    Ok(cuMemAddressFree(address, kLarge));
  });
}

void InNewProcess(const char* name, const char* value, void (*body)()) {
  InNewProcess([&] {
    setenv(name, value, 1);
    body();
  });
}

void UseDevice(int ordinal) {
  CUcontext context = nullptr;
  Ok(cuInit(0));
  Ok(cuDevicePrimaryCtxRetain(&context, ordinal));
  Ok(cuCtxSetCurrent(context));
}

TEST(SettingsTest, FailsTheNthCall) {
  InNewProcess("OMPRR_SIM_FAIL", "cuInit:1,cuMemAlloc:2=2", [] {
    CUdeviceptr address = 0;
    Expect(CUDA_ERROR_UNKNOWN, cuInit(0));
    Expect(CUDA_ERROR_NOT_INITIALIZED, cuCtxSynchronize());
    UseDevice(0);
    Ok(cuMemAlloc(&address, 4));
    Expect(CUDA_ERROR_OUT_OF_MEMORY, cuMemAlloc(&address, 4));
    Ok(cuMemAlloc(&address, 4));
  });
}

TEST(SettingsTest, LimitsMemory) {
  InNewProcess("OMPRR_SIM_MEMORY_LIMIT", "1K", [] {
    CUdeviceptr address = 0;
    UseDevice(0);
    Ok(cuMemAlloc(&address, 1000));
    Expect(CUDA_ERROR_OUT_OF_MEMORY, cuMemAlloc(&address, 25));
  });
}

TEST(SettingsTest, RefusesAddresses) {
  InNewProcess("OMPRR_SIM_REFUSE_ADDRESSES", "1", [] {
    CUdeviceptr address = 0;
    UseDevice(0);
    Ok(cuMemAddressReserve(&address, 1 << 30, 0, 0x3000'0000'0000, 0));
    EXPECT_NE(address, 0x3000'0000'0000);
  });
}

TEST(SettingsTest, CountsDevices) {
  InNewProcess("OMPRR_SIM_CUDA_DEVICES", "0",
               [] { Expect(CUDA_ERROR_NO_DEVICE, cuInit(0)); });
  InNewProcess("OMPRR_SIM_CUDA_DEVICES", "2", [] { UseDevice(1); });
}

TEST(SettingsTest, BadValueFailsInitialisation) {
  InNewProcess("OMPRR_SIM_CUDA_ARCH", "gfx90a",
               [] { Expect(CUDA_ERROR_INVALID_VALUE, cuInit(0)); });
}

}  // namespace
