// AMD GPUs through the HSA runtime, ROCr.

#include <string>
#include <vector>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "base/bytes.h"
#include "base/text.h"
#include "runtime/device.h"
#include "runtime/hsa/agent.h"
#include "runtime/hsa/hsa_module.h"

namespace omprr {
namespace hsa {
namespace {

class HsaDevice : public Device {
 public:
  HsaDevice(const Driver& driver, hsa_agent_t gpu, hsa_agent_t cpu)
      : driver_(driver), agent_(driver, gpu, cpu) {}
  ~HsaDevice() override { driver_.library.VaryArithmetic({}).IgnoreError(); }

  absl::Status Open(bool is_guest) {
    RETURN_IF_ERROR(agent_.Open());
    if (!is_guest) RETURN_IF_ERROR(agent_.CatchFaults());
    return ROCR_CALL(driver_, hsa_amd_memory_pool_get_info,
                     agent_.device_pool(),
                     HSA_AMD_MEMORY_POOL_INFO_RUNTIME_ALLOC_GRANULE, &granule_);
  }

  absl::StatusOr<std::unique_ptr<Module>> Load(
      std::string_view image) override {
    return LoadModule(agent_, image);
  }

  // A pool's allocations are whole pages.
  absl::StatusOr<std::unique_ptr<Buffer>> Allocate(
      uint64_t size, uint64_t /*alignment*/) override {
    return agent_.Allocate(agent_.device_pool(), size);
  }

  absl::StatusOr<std::unique_ptr<Buffer>> AllocateAt(uint64_t address,
                                                     uint64_t size) override {
    if (!driver_.has_virtual_memory)
      return absl::UnavailableError(
          "this ROCm has no virtual memory management");
    auto buffer = std::make_unique<DriverBuffer>();
    // Whatever goes wrong here, ordinary memory may still be had.
    const absl::Status status = MapAt(address, size, buffer->cleanup);
    if (!status.ok()) return absl::UnavailableError(status.message());
    buffer->start = address;
    return buffer;
  }

  uint64_t granule() const override { return granule_; }

  absl::Status Write(uint64_t address, std::string_view bytes) override {
    return agent_.Write(address, bytes);
  }
  absl::Status Read(uint64_t address, std::span<char> bytes) override {
    return agent_.Read(address, bytes);
  }

  absl::Status SetSizes(uint64_t stack, uint64_t /*heap*/) override {
    if (stack > 0) agent_.stack_size = stack;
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
    return Agent::FaultAddress();
  }

 private:
  absl::Status MapAt(uint64_t address, uint64_t size, CleanupStack& cleanup) {
    const Driver& driver = driver_;
    void* granted = nullptr;
    RETURN_IF_ERROR(ROCR_CALL(driver, hsa_amd_vmem_address_reserve, &granted,
                              size, address, 0));
    cleanup.Add(
        [=, &driver] { driver.hsa_amd_vmem_address_free(granted, size); });
    // The address is only a hint.
    if (AddressOf(granted) != address) {
      return absl::UnavailableError(
          absl::StrCat("address ", HexAddress(address), " was not granted"));
    }
    hsa_amd_vmem_alloc_handle_t memory = {};
    RETURN_IF_ERROR(ROCR_CALL(driver, hsa_amd_vmem_handle_create,
                              agent_.device_pool(), size, MEMORY_TYPE_PINNED, 0,
                              &memory));
    cleanup.Add([=, &driver] { driver.hsa_amd_vmem_handle_release(memory); });
    RETURN_IF_ERROR(
        ROCR_CALL(driver, hsa_amd_vmem_map, granted, size, 0, memory, 0));
    cleanup.Add([=, &driver] { driver.hsa_amd_vmem_unmap(granted, size); });
    const hsa_amd_memory_access_desc_t access = {HSA_ACCESS_PERMISSION_RW,
                                                 agent_.gpu()};
    return ROCR_CALL(driver, hsa_amd_vmem_set_access, granted, size, &access,
                     1);
  }

  const Driver& driver_;
  Agent agent_;
  size_t granule_ = kPageSize;
};

// "gfx90a:sramecc+:xnack-"
absl::StatusOr<std::string> Architecture(const Driver& driver,
                                         hsa_agent_t gpu) {
  std::vector<hsa_isa_t> isas;
  RETURN_IF_ERROR(
      ROCR_CALL(driver, hsa_agent_iterate_isas, gpu, Collect, &isas));
  if (isas.empty()) return "unknown";
  uint32_t length = 0;
  RETURN_IF_ERROR(ROCR_CALL(driver, hsa_isa_get_info_alt, isas[0],
                            HSA_ISA_INFO_NAME_LENGTH, &length));
  std::vector<char> name(length + 1);
  RETURN_IF_ERROR(ROCR_CALL(driver, hsa_isa_get_info_alt, isas[0],
                            HSA_ISA_INFO_NAME, name.data()));
  return std::string(absl::StripPrefix(name.data(), "amdgcn-amd-amdhsa--"));
}

absl::StatusOr<pb::Device> Describe(const Driver& driver,
                                    const std::vector<hsa_agent_t>& gpus,
                                    size_t index) {
  absl::Status status;
  const auto get = [&]<typename Value>(int what, Value value) {
    status.Update(ROCR_CALL(driver, hsa_agent_get_info, gpus[index],
                            static_cast<hsa_agent_info_t>(what), &value));
    return value;
  };
  pb::Device description;
  description.set_backend("hsa");
  description.set_index(index);
  description.set_name(
      get(HSA_AMD_AGENT_INFO_PRODUCT_NAME, std::array<char, 65>()).data());
  description.set_simulated(driver.library.is_simulated());
  ASSIGN_OR_RETURN(*description.mutable_architecture(),
                   Architecture(driver, gpus[index]));
  description.set_reaches_host_memory(
      absl::StrContains(description.architecture(), ":xnack+"));
  AddFact(description, "driver",
          absl::StrCat("HSA ", get(HSA_AGENT_INFO_VERSION_MAJOR, uint16_t()),
                       ".", get(HSA_AGENT_INFO_VERSION_MINOR, uint16_t())));
  pb::GpuLimits& limits = *description.mutable_limits();
  limits.set_warp_size(get(HSA_AGENT_INFO_WAVEFRONT_SIZE, uint32_t()));
  limits.set_max_threads(
      get(HSA_AGENT_INFO_WORKGROUP_MAX_DIM, std::array<uint16_t, 3>())[0]);
  limits.set_max_blocks(get(HSA_AGENT_INFO_GRID_MAX_DIM, hsa_dim3_t()).x /
                        std::max(limits.max_threads(), 1U));
  limits.set_compute_units(
      get(HSA_AMD_AGENT_INFO_COMPUTE_UNIT_COUNT, uint32_t()));
  limits.set_warps_per_unit(
      get(HSA_AMD_AGENT_INFO_MAX_WAVES_PER_CU, uint32_t()));
  limits.set_device_count(gpus.size());
  RETURN_IF_ERROR(status);
  // An old ROCm does not know it, and libomptarget then passes 0 too.
  limits.set_clock_hertz(
      get(HSA_AMD_AGENT_INFO_TIMESTAMP_FREQUENCY, uint64_t()));
  return description;
}

class HsaBackend : public Backend {
 public:
  absl::Status Start(const BackendOptions& options) {
    ASSIGN_OR_RETURN(driver_, Driver::Open(options));
    is_guest_ = options.is_guest;
    std::vector<hsa_agent_t> agents;
    RETURN_IF_ERROR(ROCR_CALL(*driver_, hsa_iterate_agents, Collect, &agents));
    for (const hsa_agent_t agent : agents) {
      hsa_device_type_t type = {};
      RETURN_IF_ERROR(ROCR_CALL(*driver_, hsa_agent_get_info, agent,
                                HSA_AGENT_INFO_DEVICE, &type));
      if (type == HSA_DEVICE_TYPE_CPU) cpus_.push_back(agent);
      if (type == HSA_DEVICE_TYPE_GPU) gpus_.push_back(agent);
    }
    if (gpus_.empty() || cpus_.empty())
      return absl::UnavailableError("the HSA runtime finds no GPU");
    for (size_t index = 0; index < gpus_.size(); ++index) {
      ASSIGN_OR_RETURN(devices_.emplace_back(),
                       Describe(*driver_, gpus_, index));
    }
    return absl::OkStatus();
  }

  const std::vector<pb::Device>& devices() const override { return devices_; }

  absl::StatusOr<std::unique_ptr<Device>> Open(uint32_t index) override {
    if (index >= gpus_.size())
      return absl::NotFoundError(absl::StrCat("there is no hsa:", index));
    auto device = std::make_unique<HsaDevice>(*driver_, gpus_[index], cpus_[0]);
    RETURN_IF_ERROR(device->Open(is_guest_));
    return device;
  }

  std::optional<DriverAllocation> FindAllocation(
      uint64_t address) const override {
    hsa_amd_pointer_info_t info = {.size = sizeof(info)};
    if (driver_->hsa_amd_pointer_info(PointerTo(address), &info, nullptr,
                                      nullptr, nullptr) != HSA_STATUS_SUCCESS ||
        info.type != HSA_EXT_POINTER_TYPE_HSA ||
        address - AddressOf(info.agentBaseAddress) >= info.sizeInBytes) {
      return std::nullopt;
    }
    const auto owner =
        std::ranges::find(gpus_, info.agentOwner.handle, &hsa_agent_t::handle);
    const bool is_on_gpu = owner != gpus_.end();
    if (!is_on_gpu && info.hostBaseAddress != info.agentBaseAddress)
      return std::nullopt;
    return DriverAllocation{
        {AddressOf(info.agentBaseAddress), info.sizeInBytes},
        !is_on_gpu,
        static_cast<uint32_t>(owner - gpus_.begin())};
  }

 private:
  std::unique_ptr<Driver> driver_;
  std::vector<hsa_agent_t> cpus_;
  std::vector<hsa_agent_t> gpus_;
  std::vector<pb::Device> devices_;
  bool is_guest_ = false;
};

}  // namespace
}  // namespace hsa

absl::StatusOr<std::unique_ptr<Backend>> CreateBackend(
    const BackendOptions& options) {
  auto backend = std::make_unique<hsa::HsaBackend>();
  RETURN_IF_ERROR(backend->Start(options));
  return backend;
}

}  // namespace omprr
