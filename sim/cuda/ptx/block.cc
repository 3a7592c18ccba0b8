#include "sim/cuda/ptx/block.h"

#include <bit>
#include <cstring>

#include "sim/core/host_pages.h"
#include "sim/cuda/ptx/grid.h"

namespace omprr::sim::ptx {

Block::Block(Grid& grid)
    : grid_extent_(grid.launch().grid),
      checker_(grid.checker()),
      shared_memory_(grid.launch().program->shared_bytes() +
                     grid.launch().dynamic_shared_bytes) {
  for (uint64_t i = 0; i * kWarpSize < Volume(grid.launch().block); ++i) {
    warps_.push_back(std::make_unique<Warp>(grid, *this, i));
  }
}

void Block::Start(uint64_t index) {
  index_ = index;
  position_ = PositionIn(grid_extent_, index);
  live_warps_ = warps_.size();
  barriers_ = {};
  if (checker_ != nullptr)
    team_ = std::make_unique<Checker::Team>(checker_->StartTeam(index));
  if (!shared_memory_.empty()) {
    std::memset(shared_memory_.data(), kPoisonByte, shared_memory_.size());
  }
  for (const std::unique_ptr<Warp>& warp : warps_) warp->Start();
}

bool Block::RunRound(Schedule& schedule) {
  schedule.Shuffle(std::span(warps_));
  bool ran = false;
  bool spun = false;
  for (const std::unique_ptr<Warp>& warp : warps_) {
    if (!warp->CanRun()) continue;
    const Warp::Turn turn = warp->Run(schedule.NextTurnLength());
    if (turn == Warp::Turn::kFaulted) return spun;
    ran = true;
    spun |= turn == Warp::Turn::kSpun;
  }
  if (!ran) {
    for (const std::unique_ptr<Warp>& warp : warps_) warp->ReportDeadlock();
  }
  return spun;
}

void Block::Join(int barrier, uint32_t expected_threads, Mask lanes,
                 Mask votes) {
  Barrier& state = barriers_[barrier];
  state.expected_threads = expected_threads;
  state.threads += std::popcount(lanes);
  state.true_votes += std::popcount(lanes & votes);
}

void Block::Arrive(int barrier, const Instruction& instruction) {
  last_barrier_ = &instruction;
  ++barriers_[barrier].warps;
  ReleaseIfComplete(barrier);
}

void Block::OnWarpExit() {
  --live_warps_;
  for (uint32_t barrier = 0; barrier < kBarrierCount; ++barrier) {
    if (barriers_[barrier].warps > 0) ReleaseIfComplete(barrier);
  }
}

void Block::ReleaseIfComplete(int barrier) {
  Barrier& state = barriers_[barrier];
  const int expected_warps = state.expected_threads == 0
                                 ? live_warps_
                                 : state.expected_threads / kWarpSize;
  if (state.warps < expected_warps) return;
  completed_barrier_ = state;
  if (checker_ != nullptr) checker_->Barrier(*team_, last_barrier_);
  state = {.expected_threads = state.expected_threads};
  for (const std::unique_ptr<Warp>& warp : warps_) warp->LeaveBarrier(barrier);
}

}  // namespace omprr::sim::ptx
