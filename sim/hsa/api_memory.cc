// The calls for memory pools, locked memory and copies.

#include <algorithm>
#include <vector>

#include "base/status_macros.h"
#include "sim/core/host_pages.h"
#include "sim/hsa/runtime.h"

namespace omprr::sim::hsa {
namespace {

uint64_t Address(const void* pointer) {
  return reinterpret_cast<uint64_t>(pointer);
}

absl::StatusOr<std::vector<int>> FindAgents(const System& system,
                                            const hsa_agent_t* agents,
                                            int64_t count) {
  RETURN_IF_ERROR(Require(count >= 0 && (agents != nullptr) == (count > 0),
                          "the agent list and its length disagree"));
  std::vector<int> found;
  for (const hsa_agent_t agent : std::span(agents, count)) {
    ASSIGN_OR_RETURN(found.emplace_back(), system.FindAgent(agent));
  }
  return found;
}

void CountCopy(Runtime& runtime, const void* to, const void* from,
               size_t size) {
  const auto is_on_gpu = [&](const void* pointer) {
    const Region* region = runtime.memory.FindRegion(Address(pointer));
    return region != nullptr && region->kind != RegionKind::kHost;
  };
  if (is_on_gpu(from) && !is_on_gpu(to)) runtime.traffic.CopiedToHost(size);
  if (is_on_gpu(to) && !is_on_gpu(from)) runtime.traffic.CopiedToDevice(size);
}

absl::Status PoolInfo(const System& system, const Pool& pool, int attribute,
                      void* out) {
  const bool group = pool.kind == Pool::Kind::kGroup;
  const uint64_t size = system.settings.memory_limit;
  switch (attribute) {
    case HSA_AMD_MEMORY_POOL_INFO_SEGMENT:
      return Give(out, group ? HSA_AMD_SEGMENT_GROUP : HSA_AMD_SEGMENT_GLOBAL);
    case HSA_AMD_MEMORY_POOL_INFO_GLOBAL_FLAGS:
      return Give<uint32_t>(out, pool.global_flags());
    case HSA_AMD_MEMORY_POOL_INFO_SIZE:
      return Give<size_t>(out, group ? kLdsBytes : size);
    case HSA_AMD_MEMORY_POOL_INFO_ALLOC_MAX_SIZE:
      return Give<size_t>(out, group ? 0 : size);
    case HSA_AMD_MEMORY_POOL_INFO_RUNTIME_ALLOC_ALLOWED:
      return Give<bool>(out, !group);
    case HSA_AMD_MEMORY_POOL_INFO_RUNTIME_ALLOC_GRANULE:
    case HSA_AMD_MEMORY_POOL_INFO_RUNTIME_ALLOC_REC_GRANULE:
    case HSA_AMD_MEMORY_POOL_INFO_RUNTIME_ALLOC_ALIGNMENT:
      return Give<size_t>(out, group ? 0 : kPageSize);
    case HSA_AMD_MEMORY_POOL_INFO_ACCESSIBLE_BY_ALL:
      return Give<bool>(out, pool.agent == kCpuAgent);
    case HSA_AMD_MEMORY_POOL_INFO_LOCATION:
      return Give(out, pool.agent == kCpuAgent
                           ? HSA_AMD_MEMORY_POOL_LOCATION_CPU
                           : HSA_AMD_MEMORY_POOL_LOCATION_GPU);
    default:
      return Error(HSA_STATUS_ERROR_INVALID_ARGUMENT);
  }
}

}  // namespace
}  // namespace omprr::sim::hsa

using namespace omprr::sim;
using namespace omprr::sim::hsa;

hsa_status_t hsa_amd_agent_iterate_memory_pools(
    hsa_agent_t agent, hsa_status_t (*callback)(hsa_amd_memory_pool_t, void*),
    void* data) {
  return Iterate<hsa_amd_memory_pool_t>(
      __func__, callback, data, [&](Runtime& runtime, auto& pools) {
        ASSIGN_OR_RETURN(const int index, runtime.system.FindAgent(agent));
        for (const Pool& pool : Pool::Of(index)) pools.push_back(pool.handle());
        return absl::OkStatus();
      });
}

hsa_status_t hsa_amd_memory_pool_get_info(hsa_amd_memory_pool_t memory_pool,
                                          hsa_amd_memory_pool_info_t attribute,
                                          void* value) {
  return Enter(__func__, [&](Runtime& runtime) {
    ASSIGN_OR_RETURN(const Pool pool, runtime.pools.Find(memory_pool));
    return PoolInfo(runtime.system, pool, attribute, value);
  });
}

hsa_status_t hsa_amd_agent_memory_pool_get_info(
    hsa_agent_t agent, hsa_amd_memory_pool_t memory_pool,
    hsa_amd_agent_memory_pool_info_t attribute, void* value) {
  return Enter(__func__, [&](Runtime& runtime) {
    ASSIGN_OR_RETURN(const int index, runtime.system.FindAgent(agent));
    ASSIGN_OR_RETURN(const Pool pool, runtime.pools.Find(memory_pool));
    if (attribute == HSA_AMD_AGENT_MEMORY_POOL_INFO_ACCESS) {
      return Give(value, pool.AccessBy(index));
    }
    return Error(HSA_STATUS_ERROR_INVALID_ARGUMENT);
  });
}

hsa_status_t hsa_amd_memory_pool_allocate(hsa_amd_memory_pool_t memory_pool,
                                          size_t size, uint32_t flags,
                                          void** ptr) {
  return Enter(__func__, [&](Runtime& runtime) {
    RETURN_IF_ERROR(Require(ptr != nullptr, "the result pointer is null"));
    RETURN_IF_ERROR(Require(flags <= 3, "the flags are unknown"));
    ASSIGN_OR_RETURN(const Pool pool, runtime.pools.Find(memory_pool));
    ASSIGN_OR_RETURN(const uint64_t address,
                     runtime.pools.Allocate(pool, size));
    return Give(static_cast<void*>(ptr), address);
  });
}

hsa_status_t hsa_amd_memory_pool_free(void* ptr) {
  return Enter(__func__, [&](Runtime& runtime) {
    return ptr == nullptr ? absl::OkStatus() : runtime.pools.Free(Address(ptr));
  });
}

hsa_status_t hsa_amd_agents_allow_access(uint32_t num_agents,
                                         const hsa_agent_t* agents,
                                         const uint32_t* flags,
                                         const void* ptr) {
  return Enter(__func__, [&](Runtime& runtime) {
    RETURN_IF_ERROR(Require(num_agents > 0 && flags == nullptr,
                            "it takes at least one agent, and no flags"));
    ASSIGN_OR_RETURN(const std::vector<int> found,
                     FindAgents(runtime.system, agents, num_agents));
    return runtime.pools.AllowAccess(Address(ptr), found);
  });
}

hsa_status_t hsa_amd_memory_lock(void* host_ptr, size_t size,
                                 hsa_agent_t* agents, int num_agent,
                                 void** agent_ptr) {
  return Enter(__func__, [&](Runtime& runtime) {
    RETURN_IF_ERROR(
        Require(agent_ptr != nullptr, "the result pointer is null"));
    ASSIGN_OR_RETURN(const std::vector<int> found,
                     FindAgents(runtime.system, agents, num_agent));
    Rights rights = found.empty() ? Rights::Everyone() : Rights();
    for (const int agent : found) rights.Set(agent, true, true);
    ASSIGN_OR_RETURN(const uint64_t address,
                     runtime.pools.Lock(host_ptr, size, rights));
    return Give(static_cast<void*>(agent_ptr), address);
  });
}

hsa_status_t hsa_amd_memory_unlock(void* host_ptr) {
  return Enter(__func__, [&](Runtime& runtime) {
    return runtime.pools.Unlock(host_ptr);
  });
}

hsa_status_t hsa_amd_pointer_info(const void* ptr, hsa_amd_pointer_info_t* info,
                                  void* (*alloc)(size_t),
                                  uint32_t* num_agents_accessible,
                                  hsa_agent_t** accessible) {
  std::vector<hsa_agent_t> agents;
  const hsa_status_t status = Enter(__func__, [&](Runtime& runtime) {
    RETURN_IF_ERROR(Require(ptr != nullptr && info != nullptr && info->size > 0,
                            "it needs a pointer, and a result with its size"));
    hsa_amd_pointer_info_t found = runtime.pools.Describe(Address(ptr));
    found.size = std::min<uint32_t>(info->size, sizeof(found));
    std::memcpy(info, &found, found.size);
    const Region* region =
        runtime.memory.FindRegion(Address(found.agentBaseAddress));
    for (int gpu = 0; region && gpu < runtime.system.settings.device_count;
         ++gpu) {
      if (region->rights.Allow(gpu, Access::kRead)) {
        agents.push_back(System::HandleOf(gpu));
      }
    }
    return absl::OkStatus();
  });
  if (status != HSA_STATUS_SUCCESS || !alloc || !num_agents_accessible ||
      !accessible) {
    return status;
  }
  *num_agents_accessible = agents.size();
  *accessible =
      static_cast<hsa_agent_t*>(alloc(agents.size() * sizeof(hsa_agent_t)));
  if (*accessible == nullptr && !agents.empty()) {
    return HSA_STATUS_ERROR_OUT_OF_RESOURCES;
  }
  std::ranges::copy(agents, *accessible);
  return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_memory_copy(void* dst, const void* src, size_t size) {
  return Enter(__func__, [&](Runtime& runtime) {
    CountCopy(runtime, dst, src, size);
    return runtime.pools.Copy(kCpuAgent, Address(dst), Address(src), size);
  });
}

hsa_status_t hsa_amd_memory_fill(void* ptr, uint32_t value, size_t count) {
  return Enter(__func__, [&](Runtime& runtime) {
    if (Address(ptr) % 4 != 0)
      return Require(false, "the pointer is misaligned");
    if (runtime.memory.FindRegion(Address(ptr)) == nullptr) {
      return Error(HSA_STATUS_ERROR_INVALID_ALLOCATION,
                   "the memory does not come from the runtime");
    }
    const std::vector<uint32_t> pattern(std::min<size_t>(count, 1 << 16),
                                        value);
    for (size_t done = 0; done < count; done += pattern.size()) {
      RETURN_IF_ERROR(runtime.pools.Copy(
          kCpuAgent, Address(ptr) + 4 * done, Address(pattern.data()),
          4 * std::min(pattern.size(), count - done)));
    }
    return absl::OkStatus();
  });
}

hsa_status_t hsa_amd_memory_async_copy(void* dst, hsa_agent_t dst_agent,
                                       const void* src, hsa_agent_t src_agent,
                                       size_t size, uint32_t num_dep_signals,
                                       const hsa_signal_t* dep_signals,
                                       hsa_signal_t completion_signal) {
  return Enter(__func__, [&](Runtime& runtime) {
    ASSIGN_OR_RETURN(const int to, runtime.system.FindAgent(dst_agent));
    ASSIGN_OR_RETURN(const int from, runtime.system.FindAgent(src_agent));
    RETURN_IF_ERROR(Require(num_dep_signals == 0 || dep_signals != nullptr,
                            "the list of signals is null"));
    Engine::Copy copy = {.agent = from != kCpuAgent ? from : to,
                         .to = Address(dst),
                         .from = Address(src),
                         .size = size,
                         .completion = completion_signal.handle};
    for (const hsa_signal_t signal : std::span(dep_signals, num_dep_signals)) {
      copy.dependencies.push_back(signal.handle);
    }
    CountCopy(runtime, dst, src, size);
    return runtime.engine.AddCopy(std::move(copy));
  });
}
