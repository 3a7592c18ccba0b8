#include "sim/hsa/isa/global_memory.h"

#include <algorithm>

namespace omprr::sim::hsa {

Window GlobalMemory::Search(uint64_t address, Access access) const {
  const Region* region = memory_.FindRegion(address);
  if (region != nullptr && region->rights.Allow(device_, access)) {
    return {region->address, region->size, region->bytes};
  }
  if (!xnack_) return {};
  const bool writes = access == Access::kWrite;
  const uint64_t page = address / kPageSize * kPageSize;
  auto* bytes = reinterpret_cast<std::byte*>(page);
  if (!CanTouchHostPage(page, writes)) return {};
  // The second page is for an access that straddles the two.
  constexpr uint64_t kLargestAccess = 64;
  const bool continues = CanTouchHostPage(page + kPageSize, writes);
  return {page, kPageSize + (continues ? kLargestAccess : 0), bytes};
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
          std::string(MemoryPort(memory_, device_)
                          .Explain(address, size, 1, access)
                          .message())};
}

void GlobalMemory::Forget() { cache_ = {}; }

}  // namespace omprr::sim::hsa
