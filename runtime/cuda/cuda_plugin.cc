// NVIDIA GPUs through the Driver API. Each device uses its primary context and
// the null stream, and every call waits for its work.

#include <map>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "base/bytes.h"
#include "base/status_macros.h"
#include "formats/image/argument_sizes.h"
#include "formats/image/elf_file.h"
#include "runtime/cleanup_stack.h"
#include "runtime/cuda/context.h"
#include "runtime/cuda/driver.h"
#include "runtime/cuda/fixed_memory.h"
#include "runtime/device.h"

namespace omprr {
namespace cuda {
namespace {

// What cuMemAlloc guarantees.
constexpr uint64_t kAllocationAlignment = 256;
// A kernel must opt in to this much shared memory or more, static included.
constexpr uint32_t kLargeSharedMemory = 48 << 10;

class CudaModule : public Module {
 public:
  explicit CudaModule(const Context& context)
      : context_(context), driver_(context.driver) {}

  absl::Status Load(std::string_view image) {
    // The driver takes no length, so it would read past the end of a cut image.
    // PTX starts with a comment, and ends with the NUL that it gets below.
    if (!image.starts_with("//")) {
      ASSIGN_OR_RETURN(const ElfFile elf, ElfFile::Parse(image));
      ASSIGN_OR_RETURN(argument_sizes_, ReadArgumentSizes(elf));
    }
    RETURN_IF_ERROR(context_.Use());
    RETURN_IF_ERROR(CUDA_CALL(driver_, cuModuleLoadData, &module_,
                              std::string(image).c_str()));
    context_.OnCleanup(cleanup_,
                       [this](const Driver& d) { d.cuModuleUnload(module_); });
    for (CUevent& event : events_) {
      RETURN_IF_ERROR(
          CUDA_CALL(driver_, cuEventCreate, &event, CU_EVENT_DEFAULT));
      context_.OnCleanup(cleanup_,
                         [event](const Driver& d) { d.cuEventDestroy(event); });
    }
    return absl::OkStatus();
  }

  absl::StatusOr<uint64_t> FindSymbol(const std::string& name) override {
    RETURN_IF_ERROR(context_.Use());
    CUdeviceptr address = 0;
    size_t size = 0;
    RETURN_IF_ERROR(
        WithContext(name, CUDA_CALL(driver_, cuModuleGetGlobal, &address, &size,
                                    module_, name.c_str())));
    return address;
  }

  std::optional<uint64_t> base() const override { return std::nullopt; }

  uint32_t MaxThreads(const std::string& kernel) override {
    const absl::StatusOr<CUfunction> function = FindKernel(kernel);
    int threads = 0;
    // Launch reports a missing kernel, or too many threads.
    return function.ok() &&
                   driver_.cuFuncGetAttribute(
                       &threads, CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK,
                       *function) == CUDA_SUCCESS
               ? threads
               : UINT32_MAX;
  }

  absl::StatusOr<std::chrono::nanoseconds> Launch(
      const KernelLaunch& launch) override {
    ASSIGN_OR_RETURN(CUfunction function, FindKernel(launch.symbol));
    int static_bytes = 0;
    if (launch.dynamic_shared_bytes > 0)
      RETURN_IF_ERROR(CUDA_CALL(driver_, cuFuncGetAttribute, &static_bytes,
                                CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES, function));
    if (static_bytes + launch.dynamic_shared_bytes >= kLargeSharedMemory) {
      RETURN_IF_ERROR(CUDA_CALL(driver_, cuFuncSetAttribute, function,
                                CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
                                launch.dynamic_shared_bytes));
    }
    std::vector<uint64_t> arguments = launch.arguments;
    size_t size = arguments.size() * kWordSize;
    if (const auto known = argument_sizes_.find(launch.symbol);
        known != argument_sizes_.end())
      RETURN_IF_ERROR(
          CheckArguments(launch.symbol, known->second, arguments.size()));
    void* extra[] = {CU_LAUNCH_PARAM_BUFFER_POINTER, arguments.data(),
                     CU_LAUNCH_PARAM_BUFFER_SIZE, &size, CU_LAUNCH_PARAM_END};
    RETURN_IF_ERROR(CUDA_CALL(driver_, cuEventRecord, events_[0], nullptr));
    RETURN_IF_ERROR(CUDA_CALL(
        driver_, cuLaunchKernel, function, launch.blocks[0], launch.blocks[1],
        launch.blocks[2], launch.threads[0], launch.threads[1],
        launch.threads[2], launch.dynamic_shared_bytes, nullptr, nullptr,
        arguments.empty() ? nullptr : extra));
    // A fault can surface in either of these.
    absl::Status status =
        CUDA_CALL(driver_, cuEventRecord, events_[1], nullptr);
    status.Update(context_.Wait());
    RETURN_IF_ERROR(WithContext("the kernel failed", status));
    float milliseconds = 0;
    RETURN_IF_ERROR(CUDA_CALL(driver_, cuEventElapsedTime, &milliseconds,
                              events_[0], events_[1]));
    return std::chrono::nanoseconds(static_cast<int64_t>(milliseconds * 1e6));
  }

 private:
  absl::StatusOr<CUfunction> FindKernel(const std::string& name) {
    RETURN_IF_ERROR(context_.Use());
    CUfunction function = nullptr;
    RETURN_IF_ERROR(
        WithContext(name, CUDA_CALL(driver_, cuModuleGetFunction, &function,
                                    module_, name.c_str())));
    return function;
  }

  const Context& context_;
  const Driver& driver_;
  std::map<std::string, uint64_t> argument_sizes_;
  CUmodule module_ = nullptr;
  CUevent events_[2] = {};
  CleanupStack cleanup_;
};

class CudaDevice : public Device {
 public:
  CudaDevice(const Driver& driver, bool is_guest)
      : driver_(driver), context_{driver, is_guest} {}
  ~CudaDevice() override { driver_.library.VaryArithmetic({}).IgnoreError(); }

  absl::Status Open(int index) {
    CUdevice device = 0;
    RETURN_IF_ERROR(CUDA_CALL(driver_, cuDeviceGet, &device, index));
    RETURN_IF_ERROR(
        CUDA_CALL(driver_, cuDevicePrimaryCtxRetain, &context_.handle, device));
    cleanup_.Add([this, device] { driver_.cuDevicePrimaryCtxRelease(device); });
    RETURN_IF_ERROR(context_.Use());
    return fixed_.Open(device, index);
  }

  absl::StatusOr<std::unique_ptr<Module>> Load(
      std::string_view image) override {
    auto module = std::make_unique<CudaModule>(context_);
    RETURN_IF_ERROR(module->Load(image));
    return module;
  }

  absl::StatusOr<std::unique_ptr<Buffer>> Allocate(
      uint64_t size, uint64_t alignment) override {
    RETURN_IF_ERROR(context_.Use());
    CUdeviceptr address = 0;
    RETURN_IF_ERROR(
        CUDA_CALL(driver_, cuMemAlloc, &address,
                  size + (alignment > kAllocationAlignment ? alignment : 0)));
    auto buffer = std::make_unique<DriverBuffer>();
    context_.OnCleanup(buffer->cleanup,
                       [address](const Driver& d) { d.cuMemFree(address); });
    buffer->start = RoundUp(address, alignment);
    return buffer;
  }

  absl::StatusOr<std::unique_ptr<Buffer>> AllocateAt(uint64_t address,
                                                     uint64_t size) override {
    return fixed_.Allocate({address, size});
  }

  uint64_t granule() const override { return fixed_.granule(); }

  absl::Status Write(uint64_t address, std::string_view bytes) override {
    RETURN_IF_ERROR(context_.Use());
    return FixedMemory::ForEachPart(
        {address, bytes.size()}, [&](uint64_t at, uint64_t size) {
          return CUDA_CALL(driver_, cuMemcpyHtoD, address + at, &bytes[at],
                           size);
        });
  }

  absl::Status Read(uint64_t address, std::span<char> bytes) override {
    RETURN_IF_ERROR(context_.Use());
    return FixedMemory::ForEachPart(
        {address, bytes.size()}, [&](uint64_t at, uint64_t size) {
          return CUDA_CALL(driver_, cuMemcpyDtoH, &bytes[at], address + at,
                           size);
        });
  }

  absl::Status SetSizes(uint64_t stack, uint64_t heap) override {
    // The heap's size cannot be set again once a kernel has used it.
    if (std::exchange(sizes_set_, true)) return absl::OkStatus();
    RETURN_IF_ERROR(context_.Use());
    if (stack > 0)
      RETURN_IF_ERROR(
          CUDA_CALL(driver_, cuCtxSetLimit, CU_LIMIT_STACK_SIZE, stack));
    if (heap > 0)
      RETURN_IF_ERROR(
          CUDA_CALL(driver_, cuCtxSetLimit, CU_LIMIT_MALLOC_HEAP_SIZE, heap));
    return absl::OkStatus();
  }

  std::string ApproximateInstructions() override {
    return driver_.library.ApproximateInstructions();
  }

  std::string FaultPlace() override { return driver_.library.FaultPlace(); }
  void Check(checks::Session* session) override {
    driver_.library.Check(session);
  }

  absl::Status VaryArithmetic(const ArithmeticVariation& variation) override {
    return driver_.library.VaryArithmetic(variation);
  }

  std::optional<uint64_t> FaultAddress() override {
    return driver_.library.FaultAddress();
  }

 private:
  const Driver& driver_;
  Context context_;
  bool sizes_set_ = false;
  CleanupStack cleanup_;
  FixedMemory fixed_{context_};
};

absl::StatusOr<pb::Device> Describe(const Driver& driver, int index,
                                    int count) {
  CUdevice device = 0;
  char name[256] = {};
  int version = 0;
  RETURN_IF_ERROR(CUDA_CALL(driver, cuDeviceGet, &device, index));
  RETURN_IF_ERROR(
      CUDA_CALL(driver, cuDeviceGetName, name, sizeof(name) - 1, device));
  RETURN_IF_ERROR(CUDA_CALL(driver, cuDriverGetVersion, &version));
  absl::Status status;
  const auto attribute = [&](CUdevice_attribute which) {
    int value = 1;
    status.Update(
        CUDA_CALL(driver, cuDeviceGetAttribute, &value, which, device));
    return value;
  };
  pb::Device description;
  description.set_backend("cuda");
  description.set_index(index);
  description.set_name(name);
  description.set_simulated(driver.library.is_simulated());
  description.set_architecture(absl::StrCat(
      "sm_", attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR),
      attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR)));
  description.set_reaches_host_memory(
      attribute(CU_DEVICE_ATTRIBUTE_PAGEABLE_MEMORY_ACCESS) != 0);
  AddFact(description, "driver",
          absl::StrCat("CUDA ", version / 1000, ".", version % 1000 / 10));
  pb::GpuLimits& limits = *description.mutable_limits();
  limits.set_warp_size(attribute(CU_DEVICE_ATTRIBUTE_WARP_SIZE));
  limits.set_max_threads(attribute(CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X));
  limits.set_max_blocks(attribute(CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X));
  limits.set_compute_units(attribute(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT));
  limits.set_warps_per_unit(
      attribute(CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR) /
      limits.warp_size());
  limits.set_clock_hertz(1'000'000'000);  // Of %globaltimer.
  limits.set_device_count(count);
  RETURN_IF_ERROR(status);
  return description;
}

// What the driver says of an address that it gave out.
struct PointerFacts {
  // The allocation, or the reservation that it is mapped into.
  MemoryRange range;
  // The part of that which has this memory behind it.
  uint64_t mapped_begin;
  uint64_t mapped_end;
  bool is_shared;
  uint32_t device;
};

// Unlike cuMemGetAddressRange, it needs no context on this thread.
std::optional<PointerFacts> AskAbout(const Driver& driver, uint64_t address) {
  unsigned type = 0;
  unsigned is_managed = 0;
  uint32_t device = 0;
  MemoryRange range = {};
  MemoryRange mapping = {};
  CUpointer_attribute attributes[] = {
      CU_POINTER_ATTRIBUTE_MEMORY_TYPE,       CU_POINTER_ATTRIBUTE_IS_MANAGED,
      CU_POINTER_ATTRIBUTE_RANGE_START_ADDR,  CU_POINTER_ATTRIBUTE_RANGE_SIZE,
      CU_POINTER_ATTRIBUTE_MAPPING_BASE_ADDR, CU_POINTER_ATTRIBUTE_MAPPING_SIZE,
      CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL};
  void* answers[] = {&type,       &is_managed,      &range.address,
                     &range.size, &mapping.address, &mapping.size,
                     &device};
  if (driver.cuPointerGetAttributes(std::size(attributes), attributes, answers,
                                    address) != CUDA_SUCCESS ||
      address - range.address >= range.size) {
    return std::nullopt;
  }
  if (type == CU_MEMORYTYPE_HOST || is_managed != 0)
    return PointerFacts{range, range.address, range.address + range.size, true};
  if (type != CU_MEMORYTYPE_DEVICE || address - mapping.address >= mapping.size)
    return std::nullopt;
  return PointerFacts{
      range, std::max(range.address, mapping.address),
      std::min(range.address + range.size, mapping.address + mapping.size),
      false, device};
}

class CudaBackend : public Backend {
 public:
  absl::Status Start(const BackendOptions& options) {
    ASSIGN_OR_RETURN(driver_, Driver::Open(options));
    is_guest_ = options.is_guest;
    int count = 0;
    RETURN_IF_ERROR(CUDA_CALL(*driver_, cuDeviceGetCount, &count));
    if (count == 0) return absl::UnavailableError("the driver finds no GPU");
    for (int index = 0; index < count; ++index) {
      ASSIGN_OR_RETURN(devices_.emplace_back(),
                       Describe(*driver_, index, count));
    }
    return absl::OkStatus();
  }

  const std::vector<pb::Device>& devices() const override { return devices_; }

  absl::StatusOr<std::unique_ptr<Device>> Open(uint32_t index) override {
    if (index >= devices_.size())
      return absl::NotFoundError(absl::StrCat("there is no cuda:", index));
    auto device = std::make_unique<CudaDevice>(*driver_, is_guest_);
    RETURN_IF_ERROR(device->Open(index));
    return device;
  }

  std::optional<DriverAllocation> FindAllocation(
      uint64_t address) const override {
    const std::optional<PointerFacts> facts = AskAbout(*driver_, address);
    if (!facts.has_value()) return std::nullopt;
    // A pool that grows maps one piece after another into its reservation.
    auto [range, begin, end, is_shared, device] = *facts;
    while (begin > range.address) {
      const std::optional<PointerFacts> below = AskAbout(*driver_, begin - 1);
      if (!below.has_value()) break;
      begin = below->mapped_begin;
    }
    while (end < range.address + range.size) {
      const std::optional<PointerFacts> above = AskAbout(*driver_, end);
      if (!above.has_value()) break;
      end = above->mapped_end;
    }
    return DriverAllocation{{begin, end - begin}, is_shared, device};
  }

 private:
  std::unique_ptr<Driver> driver_;
  std::vector<pb::Device> devices_;
  bool is_guest_ = false;
};

}  // namespace
}  // namespace cuda

absl::StatusOr<std::unique_ptr<Backend>> CreateBackend(
    const BackendOptions& options) {
  auto backend = std::make_unique<cuda::CudaBackend>();
  RETURN_IF_ERROR(backend->Start(options));
  return backend;
}

}  // namespace omprr
