#include "sim/hsa/isa/wave.h"

#include <algorithm>
#include <cstring>
#include <utility>

#include "sim/core/host_pages.h"

namespace omprr::sim::hsa {

void Scratch::Reset(uint32_t bytes_per_lane) {
  limit_ = bytes_per_lane;
  usable_ = std::min<uint64_t>(stride_, limit_);
  std::ranges::fill(bytes_, std::byte{kPoisonByte});
}

void Scratch::Grow(uint64_t needed) {
  // An odd number of cache lines keeps the lanes out of each other's sets.
  constexpr uint64_t kCacheLine = 64;
  const uint64_t stride =
      AlignUp(std::min<uint64_t>(2 * needed, limit_), kCacheLine) | kCacheLine;
  std::vector<std::byte> bytes(stride * kLanes, std::byte{kPoisonByte});
  for (int lane = 0; lane < kLanes && stride_ > 0; ++lane) {
    std::memcpy(&bytes[lane * stride], &bytes_[lane * stride_], stride_);
  }
  bytes_ = std::move(bytes);
  stride_ = stride;
  usable_ = std::min<uint64_t>(stride_, limit_);
}

void Wave::Fail(Fault cause) {
  if (faulted()) return;
  state = State::kFaulted;
  fault = std::move(cause);
}

}  // namespace omprr::sim::hsa
