#ifndef OMPRR_RUNTIME_CUDA_FIXED_MEMORY_H_
#define OMPRR_RUNTIME_CUDA_FIXED_MEMORY_H_

#include <algorithm>
#include <cstdint>
#include <memory>
#include <set>

#include "absl/status/statusor.h"
#include "base/bytes.h"
#include "base/status_macros.h"
#include "runtime/cuda/context.h"

namespace omprr::cuda {

// Device memory at chosen addresses.
//
// The driver looks at an address hint only if the reservation does not fit into
// the addresses that it already holds, of which about 400 MiB are free, and
// then rounds the hint up to 32 MiB. So addresses are reserved in large tiles.
class FixedMemory {
 public:
  static constexpr uint64_t kTile = 1 << 30;

  // Calls `work` with the offset and the size of each tile's part of a range.
  // Neither a mapping nor a copy may span two reservations.
  template <typename Work>
  static absl::Status ForEachPart(MemoryRange range, Work work) {
    for (uint64_t at = 0; at < range.size;) {
      const uint64_t size =
          std::min(range.size - at, kTile - (range.address + at) % kTile);
      RETURN_IF_ERROR(work(at, size));
      at += size;
    }
    return absl::OkStatus();
  }

  explicit FixedMemory(const Context& context)
      : context_(context), driver_(context.driver) {}

  absl::Status Open(CUdevice device, int index);

  // As Device::AllocateAt.
  absl::StatusOr<std::unique_ptr<Buffer>> Allocate(MemoryRange range);
  uint64_t granule() const { return granule_; }

 private:
  absl::Status Reserve(uint64_t tile);
  absl::Status Map(MemoryRange part, CleanupStack& cleanup);

  const Context& context_;
  const Driver& driver_;
  CUmemAllocationProp properties_ = {};
  size_t granule_ = kPageSize;
  bool is_supported_ = false;
  std::set<uint64_t> tiles_;
  CleanupStack cleanup_;
};

}  // namespace omprr::cuda

#endif  // OMPRR_RUNTIME_CUDA_FIXED_MEMORY_H_
