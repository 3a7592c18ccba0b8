#ifndef OMPRR_SIM_CUDA_PTX_WARP_H_
#define OMPRR_SIM_CUDA_PTX_WARP_H_

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "absl/status/status.h"
#include "sim/core/check/checker.h"
#include "sim/core/device_memory.h"
#include "sim/cuda/ptx/code.h"

namespace omprr::sim::ptx {

class Block;
class Grid;

// One call of a function, shared by the lanes that made it together.
struct Frame {
  const Function* function = nullptr;
  std::vector<Lanes> registers;
  Frame* caller = nullptr;
  const Instruction* call = nullptr;
  Mask lanes = 0;  // Those that have not yet returned or exited.
  int depth = 0;
  // Its part of each lane's local memory.
  uint64_t stack_begin = 0;
  uint64_t stack_end = 0;
};

// A run of generic addresses and the bytes behind it. The lanes of one access
// nearly always fall in the same one.
struct Window {
  bool Allows(uint64_t at, uint64_t count) const {
    return at - address < size && at - address + count <= size &&
           (at & (count - 1)) == 0;
  }
  std::byte* At(int lane, uint64_t at) const {
    return bytes + lane * lane_stride + (at - address);
  }

  uint64_t address = 0;
  uint64_t size = 0;
  std::byte* bytes = nullptr;
  uint64_t lane_stride = 0;  // 0 unless each lane has its own bytes.
};

// Up to 32 threads, run together for as long as they take the same branches.
//
// Lanes that diverge form separate paths, which merge when they reach the same
// instruction. A path that spins gives way to the others, so lanes can wait for
// each other as they can since sm_70.
class Warp {
 public:
  enum class Turn : uint8_t { kRan, kSpun, kFaulted };

  Warp(Grid& grid, Block& block, int index);

  // For the block.
  void Start();
  bool CanRun() const;
  Turn Run(int64_t instructions);
  void LeaveBarrier(int barrier);
  void ReportDeadlock();

  // For handlers.
  Lanes& operator[](Operand operand) {
    return banks_[operand.bank][operand.index];
  }
  Grid& grid() { return grid_; }
  Block& block() { return block_; }
  const Function& function() const { return *frame_->function; }
  uint64_t frame_base() const { return frame_->stack_begin; }

  // What the lanes that met at a kWarpSync instruction brought to it.
  const Lanes& shared_values() const { return shared_values_; }
  Mask sharing_lanes() const { return sharing_lanes_; }

  // The memory around a lane's access to a generic address. It is empty after
  // reporting a fault. `size` is a power of two.
  [[gnu::always_inline]] Window WindowFor(int lane, uint64_t address,
                                          uint64_t size, Access access,
                                          Space space) {
    Window window;
    if (address < kSharedWindow) {
      if (const Region* region = port_.RegionAt(address, access)) {
        window = {region->address, region->size, region->bytes};
      }
    } else if (space != Space::kGlobal) {
      window = OnChipWindow(address, access);
    }
    if (window.Allows(address, size)) return window;
    FailAccess(lane, address, size, access);
    return {};
  }

  // The bytes behind one such access, or null after reporting a fault.
  std::byte* Resolve(int lane, uint64_t address, uint64_t size, Access access,
                     Space space);

  // Null unless the launch is checked.
  Checker* checker() const { return checker_; }
  uint32_t first_thread() const { return first_thread_; }
  // Tells the checker of an access, which lacks only its thread. `faulting` has
  // the lanes that did not come to it.
  void Observe(Checker::WarpAccess access, Mask faulting);

  // Grows the current frame and returns the new part's local address.
  bool GrowFrame(Mask lanes, uint64_t size, uint64_t alignment,
                 uint64_t& address);

  // Tells the warp whether a kPoll instruction found nothing new.
  void NotePoll(bool idle) { idle_polls_ = idle ? idle_polls_ + 1 : 0; }
  void NotePollOf(uint64_t address);

  // Ends the launch, blaming the first of `lanes`. Returns false.
  bool Fail(Mask lanes, const absl::Status& fault);

 private:
  enum class Wait : uint8_t { kNothing, kWarp, kBarrier };

  struct Path {
    Frame* frame = nullptr;
    const Instruction* next = nullptr;
    Mask lanes = 0;
    Wait wait = Wait::kNothing;
    bool gave_way = false;
    uint32_t awaited = 0;  // The member mask, or the barrier's number.
    bool has_waited_for_heap = false;
  };

  Window OnChipWindow(uint64_t address, Access access) {
    if (address < kLocalWindow) {
      return {kSharedWindow + kFirstSharedAddress, shared_.size(),
              shared_.data()};
    }
    if (address < kParamWindow) {
      return {kLocalWindow, frame_->stack_end, stacks_.data(), stack_size_};
    }
    if (access == Access::kWrite) return {};
    return {kParamWindow, parameters_.size(), parameters_.data()};
  }
  void FailAccess(int lane, uint64_t address, uint64_t size, Access access);

  void SetSpecial(std::string_view name, int lane, uint64_t value);
  void Enter(Frame* frame);
  bool TakeNextPath(Path& path);
  void Park(const Path& path);
  bool Follow(Path path);
  bool Transfer(Path path);

  Frame* NewFrame(const Function& function, Frame* caller, Mask lanes);
  void LeaveFrame(Frame* frame, Mask lanes);
  bool CallEach(Path path);
  bool Call(const Path& path, const Function& callee);
  void Return(const Path& path);
  void Exit(const Path& path);

  bool WaitForWarp(Path path);
  void ReleaseWarpWaiters();
  bool WaitAtBarrier(Path path);
  void ArriveIfComplete();
  void Resume(Wait wait, Mask lanes);

  Grid& grid_;
  Block& block_;
  MemoryPort& port_;
  Checker* checker_;
  uint32_t first_thread_;
  std::span<std::byte> shared_;
  std::span<std::byte> parameters_;
  Mask existing_lanes_ = 0;
  Mask live_lanes_ = 0;

  std::array<Lanes*, 3> banks_ = {};
  std::array<Lanes, std::size(kSpecialRegisters)> special_ = {};
  std::vector<std::byte> stacks_;
  uint64_t stack_size_ = 0;

  // Every path but the one being followed.
  std::vector<Path> paths_;
  Frame* frame_ = nullptr;
  const Instruction* instruction_ = nullptr;
  int64_t turn_left_ = 0;
  bool others_can_run_ = false;
  int64_t instructions_while_others_wait_ = 0;
  int idle_polls_ = 0;
  uint64_t last_polled_address_ = 0;
  bool spun_ = false;
  int turns_to_miss_ = 0;

  Lanes shared_values_ = {};
  Mask sharing_lanes_ = 0;
  bool at_barrier_ = false;
};

}  // namespace omprr::sim::ptx

#endif  // OMPRR_SIM_CUDA_PTX_WARP_H_
