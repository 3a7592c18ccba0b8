#ifndef OMPRR_SIM_HSA_ISA_GLOBAL_MEMORY_H_
#define OMPRR_SIM_HSA_ISA_GLOBAL_MEMORY_H_

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

#include "sim/core/device_memory.h"
#include "sim/core/host_pages.h"
#include "sim/hsa/isa/fault.h"

namespace omprr::sim::hsa {

// Addresses whose bytes are contiguous on the host.
struct Window {
  bool Holds(uint64_t at, uint64_t count) const {
    const uint64_t offset = at - address;
    return offset < size && offset + count <= size;
  }
  std::byte* BytesAt(uint64_t at, int lane = 0) const {
    return bytes + (at - address) + lane * lane_stride;
  }

  uint64_t address = 0;
  uint64_t size = 0;
  std::byte* bytes = nullptr;
  uint64_t lane_stride = 0;  // Only scratch differs between lanes.
};

// Global memory as one agent's kernels see it.
class GlobalMemory {
 public:
  // With `xnack`, kernels also reach the process's ordinary memory.
  GlobalMemory(DeviceMemory& memory, int device, bool xnack)
      : memory_(memory), device_(device), xnack_(xnack) {}

  // A window that holds the access, if there is one.
  const Window& Find(uint64_t address, uint64_t size, Access access) {
    Window& cached =
        cache_[static_cast<int>(access)][address / kPageSize % kCacheSize];
    if (!cached.Holds(address, size)) cached = Search(address, access);
    return cached;
  }

  // For the accesses that no window holds. Both may cross adjacent mappings.
  // Compilers widen a load to its alignment, so a read that starts in a region
  // and at a multiple of `widened_alignment` gets poison past the region's end.
  bool ReadPieces(uint64_t address, std::span<std::byte> out,
                  uint64_t widened_alignment);
  bool WritePieces(uint64_t address, std::span<const std::byte> data);

  // Why an access failed.
  Fault Explain(uint64_t address, uint64_t size, Access access) const;

  // Call whenever the host may have changed the memory map.
  void Forget();

 private:
  // Prime, so that arrays whose distance is a power of two do not collide.
  static constexpr size_t kCacheSize = 61;

  Window Search(uint64_t address, Access access) const;

  DeviceMemory& memory_;
  int device_;
  bool xnack_;
  std::array<std::array<Window, kCacheSize>, 2> cache_;
};

}  // namespace omprr::sim::hsa

#endif  // OMPRR_SIM_HSA_ISA_GLOBAL_MEMORY_H_
