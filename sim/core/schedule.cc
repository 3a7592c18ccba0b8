#include "sim/core/schedule.h"

#include <algorithm>
#include <numeric>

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
    : shuffled_(seed != 0), state_(Mix(seed)), block_count_(block_count) {}

void Schedule::OpenNextGroup() {
  waiting_.resize(
      std::min(kBlocksShuffledTogether, block_count_ - next_group_));
  std::iota(waiting_.rbegin(), waiting_.rend(), next_group_);
  next_group_ += waiting_.size();
  Shuffle(std::span(waiting_));
}

uint64_t Schedule::StartBlock() {
  if (waiting_.empty()) OpenNextGroup();
  if (stalled_ && !block_started_in_order_) {
    std::swap(*std::ranges::min_element(waiting_), waiting_.back());
    block_started_in_order_ = waiting_.back();
  }
  const uint64_t block = waiting_.back();
  waiting_.pop_back();
  return block;
}

void Schedule::EndBlock(uint64_t block) {
  if (block == block_started_in_order_) block_started_in_order_.reset();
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
