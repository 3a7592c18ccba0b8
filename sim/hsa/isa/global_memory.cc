#include "sim/hsa/isa/global_memory.h"

#include <sys/mman.h>

#include <algorithm>

#include "sim/core/host_pages.h"

namespace omprr::sim::hsa {

std::byte* GlobalMemory::FindOnHost(uint64_t address, uint64_t size,
                                    Access access) {
  const uint64_t page = address / kPageSize * kPageSize;
  const uint64_t length = address + size - page;
  uint64_t& known_page = last_host_page_[static_cast<int>(access)];
  if (page == 0) return nullptr;
  if (page != known_page || length > kPageSize) {
    // This fails where the access itself would crash the process.
    const int advice =
        access == Access::kRead ? MADV_POPULATE_READ : MADV_POPULATE_WRITE;
    if (madvise(reinterpret_cast<void*>(page), length, advice) != 0) {
      return nullptr;
    }
    known_page = page;
  }
  return reinterpret_cast<std::byte*>(address);
}

bool GlobalMemory::ReadPieces(uint64_t address, std::span<std::byte> out,
                              uint64_t widened_alignment) {
  if (memory_.Read(device_, address, out).ok()) return true;
  const Region* region = memory_.FindRegion(address);
  if (region == nullptr || address % widened_alignment != 0) return false;
  const uint64_t inside = region->address + region->size - address;
  std::ranges::fill(out, std::byte{kPoisonByte});
  return inside < out.size() &&
         memory_.Read(device_, address, out.first(inside)).ok();
}

bool GlobalMemory::WritePieces(uint64_t address,
                               std::span<const std::byte> data) {
  return memory_.Write(device_, address, data).ok();
}

Fault GlobalMemory::Explain(uint64_t address, uint64_t size,
                            Access access) const {
  const bool readable =
      memory_.Check(device_, address, size, Access::kRead).ok();
  return {readable ? Fault::Kind::kReadOnly : Fault::Kind::kPageNotPresent,
          address,
          std::string(port_.Explain(address, size, 1, access).message())};
}

void GlobalMemory::Forget() {
  port_.Forget();
  last_host_page_[0] = last_host_page_[1] = 0;
}

}  // namespace omprr::sim::hsa
