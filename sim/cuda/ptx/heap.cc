#include "sim/cuda/ptx/heap.h"

#include <algorithm>

namespace omprr::sim::ptx {

Heap::~Heap() {
  for (const auto& [address, size] : sizes_) {
    memory_.Free(address).IgnoreError();
  }
}

uint64_t Heap::Allocate(uint64_t size) {
  was_used_ = true;
  size = std::max<uint64_t>(size, 1);
  if (size > limit_ - in_use_) return 0;
  const absl::StatusOr<uint64_t> address =
      memory_.Allocate(device_, size, RegionKind::kHeap, 16);
  if (!address.ok()) return 0;
  in_use_ += size;
  sizes_[*address] = size;
  return *address;
}

bool Heap::Free(uint64_t address) {
  const auto allocation = sizes_.extract(address);
  if (allocation.empty()) return false;
  in_use_ -= allocation.mapped();
  return memory_.Free(address).ok();
}

}  // namespace omprr::sim::ptx
