#ifndef OMPRR_SIM_HSA_ISA_GLOBAL_MEMORY_H_
#define OMPRR_SIM_HSA_ISA_GLOBAL_MEMORY_H_

#include <cstddef>
#include <cstdint>
#include <span>

#include "sim/core/device_memory.h"
#include "sim/hsa/isa/fault.h"

namespace omprr::sim::hsa {

// Global memory as one agent's kernels see it.
class GlobalMemory {
 public:
  // With `xnack`, kernels also reach the process's ordinary memory.
  GlobalMemory(DeviceMemory& memory, int device, bool xnack)
      : memory_(memory),
        port_(memory, device),
        device_(device),
        xnack_(xnack) {}

  // The bytes behind an access that lies in one region, or null.
  std::byte* Find(uint64_t address, uint64_t size, Access access) {
    std::byte* bytes = port_.Translate(address, size, 1, access);
    return bytes != nullptr || !xnack_ ? bytes
                                       : FindOnHost(address, size, access);
  }

  // For the accesses that Find declines. Both may cross adjacent mappings.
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
  std::byte* FindOnHost(uint64_t address, uint64_t size, Access access);

  DeviceMemory& memory_;
  MemoryPort port_;
  int device_;
  bool xnack_;
  uint64_t last_host_page_[2] = {};  // For each kind of access.
};

}  // namespace omprr::sim::hsa

#endif  // OMPRR_SIM_HSA_ISA_GLOBAL_MEMORY_H_
