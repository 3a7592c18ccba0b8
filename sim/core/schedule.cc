#include "sim/core/schedule.h"

#include <bit>

namespace omprr::sim {
namespace {

constexpr uint32_t kLongTurn = 4096;
constexpr uint64_t kGoldenRatio = 0x9e3779b97f4a7c15;

// SplitMix64's finaliser. The standard library's distributions differ between
// implementations, and a seed must mean the same everywhere.
uint64_t Mix(uint64_t x) {
  x = (x ^ (x >> 30)) * 0xbf58476d1ce4e5b9;
  x = (x ^ (x >> 27)) * 0x94d049bb133111eb;
  return x ^ (x >> 31);
}

}  // namespace

Schedule::Schedule(uint64_t seed, uint64_t block_count)
    : shuffled_(seed != 0),
      key_(Mix(seed)),
      state_(key_),
      block_count_(block_count) {}

uint64_t Schedule::BlockAt(uint64_t position) const {
  if (!shuffled_ || block_count_ < 2) return position;
  // A Feistel network permutes a power of four; walking its cycle until the
  // value is in range restricts that to the blocks.
  const int half = (std::bit_width(block_count_ - 1) + 1) / 2;
  const uint64_t half_mask = (uint64_t{1} << half) - 1;
  do {
    uint64_t left = position >> half;
    uint64_t right = position & half_mask;
    for (uint64_t round = 1; round <= 4; ++round) {
      left ^= Mix(key_ + round * kGoldenRatio + right) & half_mask;
      std::swap(left, right);
    }
    position = left << half | right;
  } while (position >= block_count_);
  return position;
}

uint32_t Schedule::NextTurnLength() {
  if (!shuffled_) return kLongTurn;
  // Mostly short, so that a turn often ends between a load and its store.
  return 1 + Below(uint64_t{2} << Below(7));
}

uint64_t Schedule::Below(uint64_t bound) {
  if (!shuffled_) return 0;
  state_ += kGoldenRatio;
  return Mix(state_) % bound;
}

}  // namespace omprr::sim
