#ifndef OMPRR_SIM_HSA_POOLS_H_
#define OMPRR_SIM_HSA_POOLS_H_

#include <hsa/hsa_ext_amd.h>

#include <cstdint>
#include <map>
#include <span>
#include <vector>

#include "absl/status/statusor.h"
#include "sim/core/device_memory.h"
#include "sim/hsa/system.h"

namespace omprr::sim::hsa {

struct Pool {
  enum class Kind : uint8_t { kFine, kKernarg, kCoarse, kGroup };

  static std::vector<Pool> Of(int agent);

  hsa_amd_memory_pool_t handle() const;
  uint32_t global_flags() const;
  hsa_amd_memory_pool_access_t AccessBy(int accessor) const;

  int agent = 0;
  Kind kind = Kind::kCoarse;
};

// The memory that the host allocates or locks, and the copies that it makes.
class Pools {
 public:
  Pools(const System& system, DeviceMemory& memory)
      : system_(system), memory_(memory) {}

  absl::StatusOr<Pool> Find(hsa_amd_memory_pool_t handle) const;

  absl::StatusOr<uint64_t> Allocate(const Pool& pool, uint64_t size);
  absl::Status Free(uint64_t address);

  // Afterwards only `agents` and the pool's owner have access.
  absl::Status AllowAccess(uint64_t address, std::span<const int> agents);

  // Returns the agents' address for the range, which differs from the host's.
  absl::StatusOr<uint64_t> Lock(void* host, uint64_t size, Rights rights);
  absl::Status Unlock(void* host);

  hsa_amd_pointer_info_t Describe(uint64_t address) const;

  // A copy by `agent`, which needs access to both ranges. If that is the CPU,
  // either may be ordinary host memory, or memory that any GPU can access.
  absl::Status CheckCopy(int agent, uint64_t to, uint64_t from,
                         uint64_t size) const;
  absl::Status Copy(int agent, uint64_t to, uint64_t from, uint64_t size);

 private:
  struct Allocation {
    Pool pool;
    uint64_t size = 0;
  };
  struct LockedRange {
    uint64_t agent_address = 0;
    uint64_t size = 0;
  };

  // The agent whose rights apply, or kHostPointer.
  static constexpr int kHostPointer = -1;
  absl::StatusOr<int> Accessor(int agent, uint64_t address, uint64_t size,
                               Access access) const;

  const System& system_;
  DeviceMemory& memory_;
  std::map<uint64_t, Allocation> allocations_;
  std::multimap<uint64_t, LockedRange> locks_;  // By host address.
};

}  // namespace omprr::sim::hsa

#endif  // OMPRR_SIM_HSA_POOLS_H_
