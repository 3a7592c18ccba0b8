#ifndef OMPRR_SIM_CUDA_PTX_BLOCK_H_
#define OMPRR_SIM_CUDA_PTX_BLOCK_H_

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "sim/core/schedule.h"
#include "sim/cuda/ptx/launch.h"
#include "sim/cuda/ptx/warp.h"

namespace omprr::sim::ptx {

// The warps, shared memory and barriers of one thread block. It is reused for
// one block of the grid after another.
class Block {
 public:
  static constexpr uint32_t kBarrierCount = 16;

  struct Barrier {
    uint32_t expected_threads = 0;  // 0 for all that have not exited.
    int warps = 0;
    int threads = 0;
    int true_votes = 0;
  };

  explicit Block(Grid& grid);

  void Start(uint64_t index);
  bool finished() const { return live_warps_ == 0; }

  // Gives each warp a turn. Returns whether any was found spinning.
  bool RunRound(Schedule& schedule);

  uint64_t index() const { return index_; }
  const Extent& position() const { return position_; }
  // Only if the launch is checked.
  Checker::Team& team() { return *team_; }
  std::span<std::byte> shared_memory() { return shared_memory_; }

  // Lanes join a barrier, and once all of a warp's have, the warp arrives.
  void Join(int barrier, uint32_t expected_threads, Mask lanes, Mask votes);
  void Arrive(int barrier, const Instruction& instruction);
  void OnWarpExit();

  // The barrier that the warps are leaving, for bar.red.
  const Barrier& completed_barrier() const { return completed_barrier_; }

 private:
  void ReleaseIfComplete(int barrier);

  Extent grid_extent_;
  Checker* checker_;
  std::unique_ptr<Checker::Team> team_;
  const Instruction* last_barrier_ = nullptr;
  uint64_t index_ = 0;
  Extent position_ = {};
  std::vector<std::byte> shared_memory_;
  std::vector<std::unique_ptr<Warp>> warps_;
  int live_warps_ = 0;
  std::array<Barrier, kBarrierCount> barriers_;
  Barrier completed_barrier_;
};

}  // namespace omprr::sim::ptx

#endif  // OMPRR_SIM_CUDA_PTX_BLOCK_H_
