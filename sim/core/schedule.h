#ifndef OMPRR_SIM_CORE_SCHEDULE_H_
#define OMPRR_SIM_CORE_SCHEDULE_H_

#include <cstdint>
#include <optional>
#include <span>
#include <utility>
#include <vector>

namespace omprr::sim {

// The order in which one launch runs its blocks and warps. Seed 0 runs them in
// ascending order with long turns; any other seed shuffles them and cuts the
// turns short. Make one for each launch, so that a launch replayed alone is
// scheduled as it was in its program.
class Schedule {
 public:
  // A card starts its blocks in roughly rising order, and code relies on that.
  // So a seed shuffles only within groups of this many. It is the number of
  // slots in LLVM's reduction, where each group waits for the one before.
  static constexpr uint64_t kBlocksShuffledTogether = 1024;

  Schedule(uint64_t seed, uint64_t block_count);

  bool shuffled() const { return shuffled_; }

  bool has_blocks_to_start() const {
    return !waiting_.empty() || next_group_ < block_count_;
  }

  // The linear index of the next block to start. There must be one.
  uint64_t StartBlock();
  void EndBlock(uint64_t block);

  // The running blocks may be waiting for an earlier one that has not started.
  // From now on, one block at a time is taken in order, so that they all end.
  // The caller must make room for one more block.
  void NoteStall() { stalled_ = true; }

  // Orders the warps, or lanes, for one round of turns.
  template <typename T>
  void Shuffle(std::span<T> items) {
    if (!shuffled_) return;
    for (size_t count = items.size(); count > 1; --count) {
      std::swap(items[count - 1], items[Below(count)]);
    }
  }

  // How many instructions a warp may run before it must let the others run.
  // Always finite, so that a warp which spins on another makes progress.
  uint32_t NextTurnLength();

  // A number in [0, bound), for any other choice. Always 0 under seed 0.
  uint64_t Below(uint64_t bound);

 private:
  void OpenNextGroup();

  bool shuffled_;
  uint64_t state_;
  uint64_t block_count_;
  uint64_t next_group_ = 0;        // Its first block.
  std::vector<uint64_t> waiting_;  // Of the current group. The last is next.
  bool stalled_ = false;
  std::optional<uint64_t> block_started_in_order_;  // While it runs.
};

}  // namespace omprr::sim

#endif  // OMPRR_SIM_CORE_SCHEDULE_H_
