// The virtual memory calls of ROCm 6.

#include <memory>
#include <span>

#include "base/status_macros.h"
#include "sim/core/host_pages.h"
#include "sim/hsa/runtime.h"

namespace omprr::sim::hsa {
namespace {

uint64_t Address(const void* pointer) {
  return reinterpret_cast<uint64_t>(pointer);
}

// A real ROCm 5 lacks the symbols altogether.
hsa_status_t EnterVmem(const char* function,
                       absl::FunctionRef<absl::Status(Runtime&)> body) {
  return Enter(function, [&](Runtime& runtime) {
    if (runtime.system.rocm_version > 5) return body(runtime);
    return Error(HSA_STATUS_ERROR, "ROCm 5 has no virtual memory calls");
  });
}

absl::Status Reserve(Runtime& runtime, void** out, uint64_t size,
                     uint64_t wanted, uint64_t alignment, uint64_t flags) {
  RETURN_IF_ERROR(Require(out != nullptr && flags == 0,
                          "it takes a result pointer, and no flags"));
  ASSIGN_OR_RETURN(const uint64_t address,
                   runtime.memory.Reserve(size, alignment, wanted));
  return Give(static_cast<void*>(out), address);
}

}  // namespace
}  // namespace omprr::sim::hsa

using namespace omprr::sim;
using namespace omprr::sim::hsa;

hsa_status_t hsa_amd_vmem_address_reserve(void** va, size_t size,
                                          uint64_t address, uint64_t flags) {
  return EnterVmem(__func__, [&](Runtime& runtime) {
    return Reserve(runtime, va, size, address, 0, flags);
  });
}

hsa_status_t hsa_amd_vmem_address_reserve_align(void** va, size_t size,
                                                uint64_t address,
                                                uint64_t alignment,
                                                uint64_t flags) {
  return EnterVmem(__func__, [&](Runtime& runtime) {
    return Reserve(runtime, va, size, address, alignment, flags);
  });
}

hsa_status_t hsa_amd_vmem_address_free(void* va, size_t size) {
  return EnterVmem(__func__, [&](Runtime& runtime) {
    return runtime.memory.Unreserve(Address(va), size);
  });
}

hsa_status_t hsa_amd_vmem_handle_create(
    hsa_amd_memory_pool_t pool, size_t size, hsa_amd_memory_type_t type,
    uint64_t flags, hsa_amd_vmem_alloc_handle_t* memory_handle) {
  return EnterVmem(__func__, [&](Runtime& runtime) {
    RETURN_IF_ERROR(Require(
        memory_handle != nullptr && flags == 0 && type <= MEMORY_TYPE_PINNED,
        "it takes a result pointer, a known type and no flags"));
    ASSIGN_OR_RETURN(const Pool found, runtime.pools.Find(pool));
    if (found.agent == kCpuAgent || found.kind != Pool::Kind::kCoarse) {
      return Error(HSA_STATUS_ERROR_INVALID_ALLOCATION,
                   "the pool must be a GPU's global one");
    }
    ASSIGN_OR_RETURN(const PhysicalMemory physical,
                     runtime.memory.CreatePhysical(found.agent, size));
    return Give(memory_handle, runtime.physical_memory.Add(
                                   std::make_shared<PhysicalMemory>(physical)));
  });
}

hsa_status_t hsa_amd_vmem_handle_release(
    hsa_amd_vmem_alloc_handle_t memory_handle) {
  return EnterVmem(__func__, [&](Runtime& runtime) {
    return runtime.physical_memory.Remove(memory_handle.handle);
  });
}

hsa_status_t hsa_amd_vmem_map(void* va, size_t size, size_t in_offset,
                              hsa_amd_vmem_alloc_handle_t memory_handle,
                              uint64_t flags) {
  return EnterVmem(__func__, [&](Runtime& runtime) {
    const auto physical = runtime.physical_memory.Find(memory_handle.handle);
    RETURN_IF_ERROR(Require(physical.ok(), physical.status().message()));
    RETURN_IF_ERROR(
        Require(in_offset == 0 && flags == 0 && size == (*physical)->size,
                "it maps a whole handle, with no offset and no flags"));
    return runtime.memory.Map(Address(va), size, **physical);
  });
}

hsa_status_t hsa_amd_vmem_unmap(void* va, size_t size) {
  return EnterVmem(__func__, [&](Runtime& runtime) {
    return runtime.memory.Unmap(Address(va), size);
  });
}

hsa_status_t hsa_amd_vmem_set_access(void* va, size_t size,
                                     const hsa_amd_memory_access_desc_t* desc,
                                     size_t desc_cnt) {
  return EnterVmem(__func__, [&](Runtime& runtime) {
    RETURN_IF_ERROR(
        Require(desc != nullptr && desc_cnt > 0, "it needs a descriptor"));
    const Region* region = runtime.memory.FindRegion(Address(va));
    RETURN_IF_ERROR(Require(region && region->kind == RegionKind::kMapping,
                            "the address is not mapped"));
    for (const auto& [permissions, agent] : std::span(desc, desc_cnt)) {
      ASSIGN_OR_RETURN(const int gpu, runtime.system.FindGpu(agent));
      RETURN_IF_ERROR(runtime.memory.SetAccess(
          Address(va), size, gpu, (permissions & HSA_ACCESS_PERMISSION_RO) != 0,
          (permissions & HSA_ACCESS_PERMISSION_WO) != 0));
    }
    return absl::OkStatus();
  });
}

hsa_status_t hsa_amd_vmem_get_access(void* va, hsa_access_permission_t* perms,
                                     hsa_agent_t agent_handle) {
  return EnterVmem(__func__, [&](Runtime& runtime) {
    ASSIGN_OR_RETURN(const int agent, runtime.system.FindAgent(agent_handle));
    const Region* region = runtime.memory.FindRegion(Address(va));
    if (region == nullptr || region->kind != RegionKind::kMapping) {
      return Error(HSA_STATUS_ERROR_INVALID_ALLOCATION,
                   "the address is not mapped");
    }
    return Give<uint32_t>(perms, region->rights.Allow(agent, Access::kRead) |
                                     region->rights.Allow(agent, Access::kWrite)
                                         << 1);
  });
}
