#ifndef OMPRR_SIM_CORE_SCHEDULE_H_
#define OMPRR_SIM_CORE_SCHEDULE_H_

#include <cstdint>
#include <span>
#include <utility>

namespace omprr::sim {

// The order in which one launch runs its blocks and warps. Seed 0 runs them in
// ascending order with long turns; any other seed shuffles them and cuts the
// turns short. Make one for each launch, so that a launch replayed alone is
// scheduled as it was in its program.
class Schedule {
 public:
  Schedule(uint64_t seed, uint64_t block_count);

  bool shuffled() const { return shuffled_; }

  // The linear index of the block that starts `position`th. A permutation of
  // [0, block_count) that needs no storage.
  uint64_t BlockAt(uint64_t position) const;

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
  bool shuffled_;
  uint64_t key_;
  uint64_t state_;
  uint64_t block_count_;
};

}  // namespace omprr::sim

#endif  // OMPRR_SIM_CORE_SCHEDULE_H_
