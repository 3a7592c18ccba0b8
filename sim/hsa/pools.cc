#include "sim/hsa/pools.h"

#include <algorithm>
#include <cstring>

#include "absl/strings/str_format.h"
#include "base/status_macros.h"
#include "sim/core/host_pages.h"
#include "sim/hsa/errors.h"

namespace omprr::sim::hsa {
namespace {

constexpr uint64_t kFirstPoolHandle = 0x9001'0000;
constexpr int kKindsOfPool = 4;

void* Pointer(uint64_t address) { return reinterpret_cast<void*>(address); }

absl::Status NotAnAllocation(uint64_t address) {
  return absl::InvalidArgumentError(
      absl::StrFormat("%#x is not the start of a pool allocation", address));
}

}  // namespace

std::vector<Pool> Pool::Of(int agent) {
  if (agent != kCpuAgent)
    return {{agent, Kind::kCoarse}, {agent, Kind::kGroup}};
  return {
      {agent, Kind::kFine}, {agent, Kind::kKernarg}, {agent, Kind::kCoarse}};
}

hsa_amd_memory_pool_t Pool::handle() const {
  return {kFirstPoolHandle + agent * kKindsOfPool + static_cast<int>(kind)};
}

uint32_t Pool::global_flags() const {
  switch (kind) {
    case Kind::kKernarg:
      return HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_KERNARG_INIT |
             HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_FINE_GRAINED;
    case Kind::kFine:
      return HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_FINE_GRAINED;
    case Kind::kCoarse:
      return HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_COARSE_GRAINED;
    case Kind::kGroup:
      break;
  }
  return 0;
}

hsa_amd_memory_pool_access_t Pool::AccessBy(int accessor) const {
  if (accessor == agent) return HSA_AMD_MEMORY_POOL_ACCESS_ALLOWED_BY_DEFAULT;
  return accessor == kCpuAgent || kind == Kind::kGroup
             ? HSA_AMD_MEMORY_POOL_ACCESS_NEVER_ALLOWED
             : HSA_AMD_MEMORY_POOL_ACCESS_DISALLOWED_BY_DEFAULT;
}

absl::StatusOr<Pool> Pools::Find(hsa_amd_memory_pool_t handle) const {
  const uint64_t agent = (handle.handle - kFirstPoolHandle) / kKindsOfPool;
  if (agent == kCpuAgent ||
      agent < static_cast<uint64_t>(system_.settings.device_count)) {
    for (const Pool& pool : Pool::Of(static_cast<int>(agent))) {
      if (pool.handle().handle == handle.handle) return pool;
    }
  }
  return Error(HSA_STATUS_ERROR_INVALID_MEMORY_POOL,
               absl::StrFormat("%#x is not a memory pool", handle.handle));
}

absl::StatusOr<uint64_t> Pools::Allocate(const Pool& pool, uint64_t size) {
  if (pool.kind == Pool::Kind::kGroup) {
    return Error(HSA_STATUS_ERROR_INVALID_ALLOCATION,
                 "the group pool allows no allocation");
  }
  ASSIGN_OR_RETURN(const uint64_t address,
                   pool.agent == kCpuAgent
                       ? memory_.AllocateHost(size, Rights::Only(kCpuAgent))
                       : memory_.Allocate(pool.agent, size,
                                          RegionKind::kAllocation, kPageSize));
  allocations_[address] = {pool, size};
  return address;
}

absl::Status Pools::Free(uint64_t address) {
  if (allocations_.erase(address) == 0) return NotAnAllocation(address);
  return memory_.Free(address);
}

absl::Status Pools::AllowAccess(uint64_t address, std::span<const int> agents) {
  const auto found = allocations_.find(address);
  if (found == allocations_.end()) return NotAnAllocation(address);
  const auto& [pool, size] = found->second;
  for (const int agent : agents) {
    RETURN_IF_ERROR(Require(
        pool.AccessBy(agent) != HSA_AMD_MEMORY_POOL_ACCESS_NEVER_ALLOWED,
        "the CPU can never access a GPU's pool"));
  }
  for (int gpu = 0; gpu < system_.settings.device_count; ++gpu) {
    const bool allowed =
        gpu == pool.agent || std::ranges::count(agents, gpu) > 0;
    RETURN_IF_ERROR(memory_.SetAccess(address, size, gpu, allowed, allowed));
  }
  return absl::OkStatus();
}

absl::StatusOr<uint64_t> Pools::Lock(void* host, uint64_t size, Rights rights) {
  const auto host_address = reinterpret_cast<uint64_t>(host);
  RETURN_IF_ERROR(Require(!memory_.IsDeviceAddress(host_address),
                          "only host memory can be locked"));
  ASSIGN_OR_RETURN(const uint64_t address,
                   memory_.AliasHost(host, size, rights));
  locks_.insert({host_address, {address, size}});
  return address;
}

absl::Status Pools::Unlock(void* host) {
  const auto address = reinterpret_cast<uint64_t>(host);
  const auto found = locks_.find(address);
  if (found == locks_.end()) {
    return absl::InvalidArgumentError(
        absl::StrFormat("%#x is not the start of a locked range", address));
  }
  // Nothing says which of several locks of one address is meant, so they all
  // stay usable until the last is undone.
  const auto [first, last] = locks_.equal_range(address);
  const auto held = [](const auto& lock) { return lock.second.size != 0; };
  std::find_if(first, last, held)->second.size = 0;
  if (std::any_of(first, last, held)) return absl::OkStatus();
  for (auto lock = first; lock != last; ++lock) {
    RETURN_IF_ERROR(memory_.Free(lock->second.agent_address));
  }
  locks_.erase(first, last);
  return absl::OkStatus();
}

hsa_amd_pointer_info_t Pools::Describe(uint64_t address) const {
  if (const Region* region = memory_.FindRegion(address)) {
    if (const auto found = allocations_.find(region->address);
        found != allocations_.end()) {
      const Pool& pool = found->second.pool;
      return {
          .type = HSA_EXT_POINTER_TYPE_HSA,
          .agentBaseAddress = Pointer(region->address),
          .hostBaseAddress = pool.agent == kCpuAgent ? region->bytes : nullptr,
          .sizeInBytes = region->size,
          .agentOwner = System::HandleOf(pool.agent),
          .global_flags = pool.global_flags()};
    }
  }
  for (const auto& [host, lock] : locks_) {
    if (address - host < lock.size ||
        address - lock.agent_address < lock.size) {
      return {.type = HSA_EXT_POINTER_TYPE_LOCKED,
              .agentBaseAddress = Pointer(lock.agent_address),
              .hostBaseAddress = Pointer(host),
              .sizeInBytes = lock.size,
              .agentOwner = System::HandleOf(kCpuAgent),
              .global_flags = HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_COARSE_GRAINED};
    }
  }
  return {.type = HSA_EXT_POINTER_TYPE_UNKNOWN};
}

absl::StatusOr<int> Pools::Accessor(int agent, uint64_t address, uint64_t size,
                                    Access access) const {
  if (agent == kCpuAgent) {
    const Region* region = memory_.FindRegion(address);
    if (region == nullptr && !memory_.IsDeviceAddress(address) &&
        address - DeviceMemory::kHsaArena >= DeviceMemory::kArenaSize) {
      return kHostPointer;
    }
    while (agent > 0 && !(region && region->rights.Allow(agent, access)))
      --agent;
  }
  RETURN_IF_ERROR(memory_.Check(agent, address, size, access));
  return agent;
}

absl::Status Pools::CheckCopy(int agent, uint64_t to, uint64_t from,
                              uint64_t size) const {
  RETURN_IF_ERROR(Require(to != 0 && from != 0, "a pointer is null"));
  RETURN_IF_ERROR(Accessor(agent, from, size, Access::kRead).status());
  RETURN_IF_ERROR(Accessor(agent, to, size, Access::kWrite).status());
  return Require(to - from >= size && from - to >= size, "the ranges overlap");
}

absl::Status Pools::Copy(int agent, uint64_t to, uint64_t from, uint64_t size) {
  RETURN_IF_ERROR(CheckCopy(agent, to, from, size));
  ASSIGN_OR_RETURN(const int writer, Accessor(agent, to, size, Access::kWrite));
  while (size > 0) {  // The source may span several mappings.
    std::span piece(static_cast<const std::byte*>(Pointer(from)), size);
    if (const Region* region = memory_.FindRegion(from)) {
      const uint64_t offset = from - region->address;
      piece = {region->bytes + offset, std::min(size, region->size - offset)};
    }
    if (writer == kHostPointer) {
      std::memcpy(Pointer(to), piece.data(), piece.size());
    } else {
      RETURN_IF_ERROR(memory_.Write(writer, to, piece));
    }
    to += piece.size();
    from += piece.size();
    size -= piece.size();
  }
  return absl::OkStatus();
}

}  // namespace omprr::sim::hsa
