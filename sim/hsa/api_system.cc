// The calls that describe the system, its agents and their ISA.

#include <array>
#include <string>
#include <thread>

#include "base/status_macros.h"
#include "sim/hsa/runtime.h"

namespace omprr::sim::hsa {
namespace {

constexpr hsa_isa_t kIsa = {0x15a0'0000};
constexpr size_t kNameSize = 64;
constexpr std::array<uint16_t, 3> kMaxWorkgroup = {
    kMaxWorkgroupSize, kMaxWorkgroupSize, kMaxWorkgroupSize};
constexpr hsa_dim3_t kMaxGrid = {UINT32_MAX, UINT32_MAX, UINT32_MAX};

// Probing for an attribute is ordinary, so this prints nothing.
absl::Status UnknownAttribute() {
  return Error(HSA_STATUS_ERROR_INVALID_ARGUMENT);
}

absl::Status SystemInfo(const System& system, int attribute, void* out) {
  if (system.rocm_version == 5 &&
      attribute >= HSA_AMD_SYSTEM_INFO_VIRTUAL_MEM_API_SUPPORTED) {
    return UnknownAttribute();
  }
  switch (attribute) {
    case HSA_SYSTEM_INFO_VERSION_MAJOR:
    case HSA_SYSTEM_INFO_VERSION_MINOR:
    case HSA_AMD_SYSTEM_INFO_EXT_VERSION_MAJOR:
      return Give<uint16_t>(out, 1);
    case HSA_AMD_SYSTEM_INFO_EXT_VERSION_MINOR:
      return Give<uint16_t>(out, HSA_AMD_INTERFACE_VERSION_MINOR);
    case HSA_SYSTEM_INFO_TIMESTAMP:
      return Give<uint64_t>(out, Timestamp());
    case HSA_SYSTEM_INFO_TIMESTAMP_FREQUENCY:
      return Give<uint64_t>(out, kTicksPerSecond);
    case HSA_SYSTEM_INFO_SIGNAL_MAX_WAIT:
      return Give<uint64_t>(out, UINT64_MAX);
    case HSA_SYSTEM_INFO_ENDIANNESS:
      return Give(out, HSA_ENDIANNESS_LITTLE);
    case HSA_SYSTEM_INFO_MACHINE_MODEL:
      return Give(out, HSA_MACHINE_MODEL_LARGE);
    case HSA_AMD_SYSTEM_INFO_SVM_SUPPORTED:
    case HSA_AMD_SYSTEM_INFO_SVM_ACCESSIBLE_BY_DEFAULT:
    case HSA_AMD_SYSTEM_INFO_XNACK_ENABLED:
      return Give<bool>(out, system.xnack);
    case HSA_AMD_SYSTEM_INFO_VIRTUAL_MEM_API_SUPPORTED:
      return Give<bool>(out, true);
    default:
      return UnknownAttribute();
  }
}

// The attributes of dispatching, which are all zero for the CPU.
absl::Status DispatchInfo(bool gpu, int attribute, void* out) {
  const auto give = [&]<typename T>(const T& value) {
    return Give<T>(out, gpu ? value : T{});
  };
  switch (attribute) {
    case HSA_AGENT_INFO_FEATURE:
      return give(uint32_t{HSA_AGENT_FEATURE_KERNEL_DISPATCH});
    case HSA_AGENT_INFO_FAST_F16_OPERATION:
      return give(true);
    case HSA_AGENT_INFO_WAVEFRONT_SIZE:
      return give(uint32_t{kLanes});
    case HSA_AGENT_INFO_WORKGROUP_MAX_DIM:
      return give(kMaxWorkgroup);
    case HSA_AGENT_INFO_WORKGROUP_MAX_SIZE:
      return give(kMaxWorkgroupSize);
    case HSA_AGENT_INFO_GRID_MAX_DIM:
      return give(kMaxGrid);
    case HSA_AGENT_INFO_GRID_MAX_SIZE:
      return give(uint32_t{UINT32_MAX});
    case HSA_AGENT_INFO_FBARRIER_MAX_SIZE:
    case HSA_AMD_AGENT_INFO_MAX_WAVES_PER_CU:
      return give(uint32_t{32});
    case HSA_AGENT_INFO_QUEUES_MAX:
      return give(kMaxQueues);
    case HSA_AGENT_INFO_QUEUE_MIN_SIZE:
      return give(kMinQueueSize);
    case HSA_AGENT_INFO_QUEUE_MAX_SIZE:
      return give(kMaxQueueSize);
    case HSA_AGENT_INFO_QUEUE_TYPE:
      return give(uint32_t{HSA_QUEUE_TYPE_MULTI});
    case HSA_AGENT_INFO_ISA:
      return give(kIsa);
    case HSA_AMD_AGENT_INFO_NUM_SIMDS_PER_CU:
      return give(uint32_t{4});
    case HSA_AMD_AGENT_INFO_NUM_XCC:
      return give(uint32_t{1});
    default:
      return UnknownAttribute();
  }
}

absl::Status AgentInfo(const Runtime& runtime, int agent, int attribute,
                       void* out) {
  const System& system = runtime.system;
  const bool gpu = agent != kCpuAgent;
  const bool is_apu = gpu && system.processor == "gfx942";
  constexpr size_t kUuidSize = 21;
  switch (attribute) {
    case HSA_AGENT_INFO_NAME:
      return GiveText(out, gpu ? system.processor : "CPU", kNameSize);
    case HSA_AGENT_INFO_VENDOR_NAME:
      return GiveText(out, gpu ? "AMD" : "CPU", kNameSize);
    case HSA_AMD_AGENT_INFO_PRODUCT_NAME:
      return GiveText(out,
                      "omprr simulated " + (gpu ? system.processor : "host"),
                      kNameSize);
    case HSA_AMD_AGENT_INFO_UUID:
      return GiveText(out, gpu ? absl::StrFormat("GPU-%016x", agent) : "CPU-XX",
                      kUuidSize);
    case HSA_AGENT_INFO_DEVICE:
      return Give(out, gpu ? HSA_DEVICE_TYPE_GPU : HSA_DEVICE_TYPE_CPU);
    case HSA_AGENT_INFO_PROFILE:
      return Give(out, gpu ? HSA_PROFILE_BASE : HSA_PROFILE_FULL);
    case HSA_AGENT_INFO_MACHINE_MODEL:
      return Give(out, HSA_MACHINE_MODEL_LARGE);
    case HSA_AGENT_INFO_DEFAULT_FLOAT_ROUNDING_MODE:
      return Give(out, HSA_DEFAULT_FLOAT_ROUNDING_MODE_NEAR);
    case HSA_AGENT_INFO_VERSION_MAJOR:
    case HSA_AGENT_INFO_VERSION_MINOR:
      return Give<uint16_t>(out, 1);
    case HSA_AGENT_INFO_NODE:
    case HSA_AMD_AGENT_INFO_DRIVER_NODE_ID:
      return Give<uint32_t>(out, gpu ? agent + 1 : 0);
    case HSA_AGENT_INFO_CACHE_SIZE:
      return Give(out, std::array<uint32_t, 4>{});
    case HSA_AMD_AGENT_INFO_CACHELINE_SIZE:
      return Give<uint32_t>(out, 64);
    case HSA_AMD_AGENT_INFO_CHIP_ID:
      // By this or by the properties, libomptarget tells an MI300A from an
      // MI300X.
      return Give<uint32_t>(out, is_apu ? 0x74a0 : 0);
    case HSA_AMD_AGENT_INFO_BDFID:
    case HSA_AMD_AGENT_INFO_DOMAIN:
    case HSA_AMD_AGENT_INFO_MAX_CLOCK_FREQUENCY:
    case HSA_AMD_AGENT_INFO_MEMORY_MAX_FREQUENCY:
      return Give<uint32_t>(out, 0);  // There is no chip.
    case HSA_AMD_AGENT_INFO_COMPUTE_UNIT_COUNT:
      return Give<uint32_t>(out, gpu ? system.compute_units
                                     : std::thread::hardware_concurrency());
    case HSA_AMD_AGENT_INFO_TIMESTAMP_FREQUENCY:
      return Give<uint64_t>(out, kTicksPerSecond);
    case HSA_AMD_AGENT_INFO_MEMORY_AVAIL:
      return Give<uint64_t>(
          out, system.settings.memory_limit - runtime.memory.BytesInUse(agent));
    case HSA_AMD_AGENT_INFO_NEAREST_CPU:
      return Give(out, System::HandleOf(kCpuAgent));
    case HSA_AMD_AGENT_INFO_MEMORY_PROPERTIES:
      return Give(out, std::array<uint8_t, 8>{is_apu});
    default:
      return DispatchInfo(gpu, attribute, out);
  }
}

absl::Status IsaInfo(const System& system, int attribute, void* out) {
  const std::string name = "amdgcn-amd-amdhsa--" + system.TargetId();
  switch (attribute) {
    // ROCr counts and writes the terminator, though its header says otherwise.
    case HSA_ISA_INFO_NAME_LENGTH:
      return Give<uint32_t>(out, name.size() + 1);
    case HSA_ISA_INFO_NAME:
      return GiveText(out, name, name.size() + 1);
    case HSA_ISA_INFO_FAST_F16_OPERATION:
      return Give<bool>(out, true);
    case HSA_ISA_INFO_WORKGROUP_MAX_DIM:
      return Give(out, kMaxWorkgroup);
    case HSA_ISA_INFO_WORKGROUP_MAX_SIZE:
      return Give(out, kMaxWorkgroupSize);
    case HSA_ISA_INFO_GRID_MAX_DIM:
      return Give(out, kMaxGrid);
    case HSA_ISA_INFO_GRID_MAX_SIZE:
      return Give<uint64_t>(out, UINT64_MAX);
    default:
      return UnknownAttribute();
  }
}

}  // namespace
}  // namespace omprr::sim::hsa

using namespace omprr::sim::hsa;

hsa_status_t hsa_status_string(hsa_status_t status,
                               const char** status_string) {
  const char* text = DescribeCode(status);
  if (text == nullptr || status_string == nullptr) {
    return HSA_STATUS_ERROR_INVALID_ARGUMENT;
  }
  *status_string = text;
  return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_system_get_info(hsa_system_info_t attribute, void* value) {
  return Enter(__func__, [&](Runtime& runtime) {
    return SystemInfo(runtime.system, attribute, value);
  });
}

hsa_status_t hsa_iterate_agents(hsa_status_t (*callback)(hsa_agent_t, void*),
                                void* data) {
  return Iterate<hsa_agent_t>(
      __func__, callback, data, [](Runtime& runtime, auto& agents) {
        agents.push_back(System::HandleOf(kCpuAgent));
        for (int gpu = 0; gpu < runtime.system.settings.device_count; ++gpu) {
          agents.push_back(System::HandleOf(gpu));
        }
        return absl::OkStatus();
      });
}

hsa_status_t hsa_agent_get_info(hsa_agent_t agent, hsa_agent_info_t attribute,
                                void* value) {
  return Enter(__func__, [&](Runtime& runtime) {
    ASSIGN_OR_RETURN(const int index, runtime.system.FindAgent(agent));
    return AgentInfo(runtime, index, attribute, value);
  });
}

hsa_status_t hsa_agent_iterate_isas(hsa_agent_t agent,
                                    hsa_status_t (*callback)(hsa_isa_t, void*),
                                    void* data) {
  return Iterate<hsa_isa_t>(
      __func__, callback, data, [&](Runtime& runtime, auto& isas) {
        ASSIGN_OR_RETURN(const int index, runtime.system.FindAgent(agent));
        if (index != kCpuAgent) isas.push_back(kIsa);
        return absl::OkStatus();
      });
}

hsa_status_t hsa_isa_get_info_alt(hsa_isa_t isa, hsa_isa_info_t attribute,
                                  void* value) {
  return Enter(__func__, [&](Runtime& runtime) {
    if (isa.handle != kIsa.handle) {
      return Error(HSA_STATUS_ERROR_INVALID_ISA, "the handle is not an ISA");
    }
    return IsaInfo(runtime.system, attribute, value);
  });
}

hsa_status_t hsa_amd_register_system_event_handler(
    hsa_amd_system_event_callback_t callback, void* data) {
  return Enter(__func__, [&](Runtime& runtime) {
    RETURN_IF_ERROR(Require(callback != nullptr, "the callback is null"));
    runtime.engine.AddEventHandler(callback, data);
    return absl::OkStatus();
  });
}
