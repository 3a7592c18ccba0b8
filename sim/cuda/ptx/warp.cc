#include "sim/cuda/ptx/warp.h"

#include <algorithm>
#include <bit>
#include <cstring>
#include <tuple>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_replace.h"
#include "sim/core/check/line_table.h"
#include "sim/core/host_pages.h"
#include "sim/cuda/ptx/block.h"
#include "sim/cuda/ptx/elementwise.h"
#include "sim/cuda/ptx/grid.h"

namespace omprr::sim::ptx {
namespace {

constexpr int kMaxCallDepth = 2048;
constexpr int kIdlePollsBeforeGivingWay = 4;
// For spin loops that do not look like one.
constexpr int64_t kInstructionsBeforeGivingWay = 1 << 17;

constexpr int kThreadIndex = SpecialRegister("%tid.x");
constexpr int kBlockIndex = SpecialRegister("%ctaid.x");

std::string OnOneLine(std::string_view text) {
  std::string line = absl::StrReplaceAll(text, {{"\n", " "}, {"\t", " "}});
  absl::RemoveExtraAsciiWhitespace(&line);
  return line;
}

}  // namespace

Warp::Warp(Grid& grid, Block& block, int index)
    : grid_(grid),
      block_(block),
      port_(grid.port()),
      checker_(grid.checker()),
      first_thread_(index * kWarpSize),
      shared_(block.shared_memory()),
      parameters_(grid.parameters()) {
  banks_[Operand::kSpecial] = special_.data();
  const Launch& launch = grid.launch();
  const auto fill = [this](int special, uint64_t value) {
    special_[special].fill(value);
  };
  for (int axis = 0; axis < 3; ++axis) {
    fill(SpecialRegister("%ntid.x") + axis, launch.block[axis]);
    fill(SpecialRegister("%nctaid.x") + axis, launch.grid[axis]);
  }
  fill(SpecialRegister("%warpid"), index);
  fill(SpecialRegister("%dynamic_smem_size"), launch.dynamic_shared_bytes);

  for (int lane = 0; lane < kWarpSize; ++lane) {
    const uint64_t thread = index * kWarpSize + lane;
    if (thread >= Volume(launch.block)) break;
    const Mask bit = Mask{1} << lane;
    existing_lanes_ |= bit;
    const Extent position = PositionIn(launch.block, thread);
    for (int axis = 0; axis < 3; ++axis) {
      special_[kThreadIndex + axis][lane] = position[axis];
    }
    SetSpecial("%laneid", lane, lane);
    SetSpecial("%lanemask_eq", lane, bit);
    SetSpecial("%lanemask_lt", lane, bit - 1);
    SetSpecial("%lanemask_le", lane, bit | (bit - 1));
    SetSpecial("%lanemask_gt", lane, ~(bit | (bit - 1)));
    SetSpecial("%lanemask_ge", lane, ~(bit - 1));
  }
}

void Warp::SetSpecial(std::string_view name, int lane, uint64_t value) {
  special_[SpecialRegister(name)][lane] = value;
}

void Warp::Start() {
  for (int axis = 0; axis < 3; ++axis) {
    special_[kBlockIndex + axis].fill(block_.position()[axis]);
  }
  live_lanes_ = existing_lanes_;
  idle_polls_ = 0;
  const Function& kernel = *grid_.launch().kernel;
  if (Frame* frame = NewFrame(kernel, nullptr, live_lanes_)) {
    Park({frame, kernel.code.data(), live_lanes_});
  }
}

bool Warp::CanRun() const {
  return std::ranges::any_of(
      paths_, [](const Path& path) { return path.wait == Wait::kNothing; });
}

Warp::Turn Warp::Run(int64_t instructions) {
  if (turns_to_miss_ > 0) {
    --turns_to_miss_;
    return Turn::kRan;
  }
  turn_left_ = instructions;
  spun_ = false;
  for (Path path;
       turn_left_ > 0 && !spun_ && turns_to_miss_ == 0 && TakeNextPath(path);) {
    if (!Follow(path)) return Turn::kFaulted;
  }
  grid_.AdvanceClock(instructions - turn_left_);
  return spun_ ? Turn::kSpun : Turn::kRan;
}

void Warp::Enter(Frame* frame) {
  frame_ = frame;
  banks_[Operand::kRegister] = frame->registers.data();
  // The decoder never makes a constant a destination.
  banks_[Operand::kConstant] =
      const_cast<Lanes*>(frame->function->constants.data());
}

// Takes the path that is furthest behind, so that it catches up with the rest.
bool Warp::TakeNextPath(Path& path) {
  const auto order = [](const Path& p) {
    return std::tuple(p.gave_way, -p.frame->depth, p.next->rank);
  };
  Path* best = nullptr;
  int ready = 0;
  for (Path& candidate : paths_) {
    if (candidate.wait != Wait::kNothing) continue;
    ++ready;
    if (best == nullptr || order(candidate) < order(*best)) best = &candidate;
  }
  if (best == nullptr) return false;
  if (best->gave_way) {
    for (Path& other : paths_) other.gave_way = false;
  }
  path = *best;
  *best = paths_.back();
  paths_.pop_back();
  others_can_run_ = ready > 1;
  if (!others_can_run_) instructions_while_others_wait_ = 0;
  return true;
}

void Warp::Park(const Path& path) {
  for (Path& other : paths_) {
    if (other.next == path.next && other.frame == path.frame &&
        path.wait == Wait::kNothing && other.wait == Wait::kNothing) {
      other.lanes |= path.lanes;
      other.gave_way |= path.gave_way;
      return;
    }
  }
  paths_.push_back(path);
}

// Runs a path until it must stop or might meet another. The hot loop.
bool Warp::Follow(Path path) {
  Enter(path.frame);
  const Instruction* const code = function().code.data();
  const Instruction* next = path.next + (path.next->flow == Flow::kJoin);
  int64_t left = turn_left_;
  Mask transferring = 0;

  while (left > 0) {
    const Instruction& instruction = *next;
    if (instruction.flow == Flow::kJoin) {
      if (others_can_run_) break;
      ++next;
      continue;
    }
    --left;
    const Mask guard = (*this)[instruction.guard][0];
    const Mask lanes =
        path.lanes & (instruction.guard_negated ? ~guard : guard);
    instruction_ = next++;
    if (lanes == 0) {
      // Lanes that left a loop earlier wait just past its branch.
      if (others_can_run_ && instruction.flow == Flow::kBranch) break;
      continue;
    }

    if (instruction.flow <= Flow::kPoll) {
      if (!instruction.handler(*this, instruction, lanes)) return false;
      if (instruction.flow == Flow::kNext) continue;
      if (idle_polls_ >= kIdlePollsBeforeGivingWay) {
        idle_polls_ = 0;
        path.gave_way = spun_ = true;
        break;
      }
    } else if (instruction.flow == Flow::kBranch && lanes == path.lanes) {
      next = code + instruction.target;
    } else {
      transferring = lanes;
      break;
    }
  }

  instructions_while_others_wait_ += turn_left_ - left;
  turn_left_ = left;
  if (instructions_while_others_wait_ > kInstructionsBeforeGivingWay) {
    instructions_while_others_wait_ = 0;
    path.gave_way = true;
  }
  path.next = next;
  path.lanes &= ~transferring;
  if (path.lanes != 0) Park(path);
  path.next = instruction_;
  path.lanes = transferring;
  return transferring == 0 || Transfer(path);
}

// Carries out the control instruction at `path.next`.
bool Warp::Transfer(Path path) {
  switch (path.next->flow) {
    case Flow::kBranch:
      path.next = &function().code[path.next->target];
      Park(path);
      return true;
    case Flow::kCall:
      return CallEach(path);
    case Flow::kReturn:
      path.frame->caller != nullptr ? Return(path) : Exit(path);
      return true;
    case Flow::kExit:
      Exit(path);
      return true;
    case Flow::kWarpSync:
      return WaitForWarp(path);
    default:
      return WaitAtBarrier(path);
  }
}

void Warp::NotePollOf(uint64_t address) {
  NotePoll(address == last_polled_address_);
  last_polled_address_ = address;
}

// Frames and local memory.

Frame* Warp::NewFrame(const Function& function, Frame* caller, Mask lanes) {
  Frame* frame = grid_.AcquireFrame(function);
  frame->caller = caller;
  frame->call = instruction_;
  frame->lanes = lanes;
  frame->depth = caller != nullptr ? caller->depth + 1 : 0;
  frame->stack_end = caller != nullptr ? caller->stack_end : 0;
  Enter(frame);
  return GrowFrame(lanes, function.local_size, function.local_alignment,
                   frame->stack_begin)
             ? frame
             : nullptr;
}

bool Warp::GrowFrame(Mask lanes, uint64_t size, uint64_t alignment,
                     uint64_t& address) {
  address = AlignUp(frame_->stack_end, alignment);
  if (size > kMaxStackBytes || address + size > kMaxStackBytes ||
      frame_->depth > kMaxCallDepth) {
    return Fail(lanes, absl::ResourceExhaustedError("stack overflow"));
  }
  if (size == 0) return true;
  frame_->stack_end = address + size;
  if (frame_->stack_end > stack_size_) {
    // An odd number of cache lines spreads the lanes over the host's cache.
    const uint64_t larger = AlignUp(2 * frame_->stack_end, 128) + 64;
    std::vector<std::byte> stacks(kWarpSize * larger, std::byte{kPoisonByte});
    for (int lane = 0; lane < kWarpSize; ++lane) {
      std::copy_n(stacks_.begin() + lane * stack_size_, stack_size_,
                  stacks.begin() + lane * larger);
    }
    stacks_ = std::move(stacks);
    stack_size_ = larger;
  }
  ForEachLane(lanes, [&](int lane) {
    std::memset(&stacks_[lane * stack_size_ + address], kPoisonByte, size);
  });
  return true;
}

std::byte* Warp::Resolve(int lane, uint64_t address, uint64_t size,
                         Access access, Space space) {
  const Window window = WindowFor(lane, address, size, access, space);
  return window.size != 0 ? window.At(lane, address) : nullptr;
}

void Warp::Observe(Checker::WarpAccess access, Mask faulting) {
  access.first_thread = first_thread_;
  access.lanes &= ~uint64_t{faulting};
  checker_->Observe(block_.team(), access);
  access.lanes = faulting;
  if (faulting != 0) checker_->Fault(block_.team(), access);
}

void Warp::LeaveFrame(Frame* frame, Mask lanes) {
  frame->lanes &= ~lanes;
  if (frame->lanes == 0) grid_.ReleaseFrame(frame);
}

bool Warp::CallEach(Path path) {
  if (const Function* callee = function().calls[path.next->target].callee) {
    // The heap is slow on a card, and LLVM 19's dynamic schedule relies on
    // that: every warp must read a pointer before the first has changed it.
    constexpr int kTurnsOfTheHeap = 32;
    if (callee->builtin != nullptr &&
        (callee->name == "malloc" || callee->name == "free") &&
        !std::exchange(path.has_waited_for_heap, true)) {
      turns_to_miss_ = kTurnsOfTheHeap;
      Park(path);
      return true;
    }
    return Call(path, *callee);
  }
  const Lanes& addresses = (*this)[path.next->operands[0]];
  for (Mask left = path.lanes; left != 0; left &= ~path.lanes) {
    const uint64_t address = addresses[std::countr_zero(left)];
    path.lanes = 0;
    ForEachLane(left, [&](int lane) {
      path.lanes |= Mask{addresses[lane] == address} << lane;
    });
    const Function* callee = grid_.launch().program->FunctionAt(address);
    if (callee == nullptr) {
      grid_.NoteFaultAddress(address);
      return Fail(path.lanes, absl::NotFoundError(absl::StrFormat(
                                  "0x%x is not a function", address)));
    }
    if (!Call(path, *callee)) return false;
    Enter(path.frame);
  }
  return true;
}

bool Warp::Call(const Path& path, const Function& callee) {
  const CallSite& site = function().calls[path.next->target];
  const std::array<Lanes*, 3> caller_banks = banks_;
  Frame* frame = NewFrame(callee, path.frame, path.lanes);
  if (frame == nullptr) return false;
  // OpenMP's runtime calls outlined regions through pointers of other types,
  // which the hardware's calling convention tolerates.
  const size_t count =
      std::min<size_t>(site.arguments.size(), callee.argument_count);
  for (size_t i = 0; i < count; ++i) {
    const Operand argument = site.arguments[i];
    CopyLanes(frame->registers[callee.result_count + i],
              caller_banks[argument.bank][argument.index], path.lanes);
  }
  Path inside = path;
  inside.frame = frame;
  if (callee.builtin != nullptr) {
    if (!callee.builtin(*this, *path.next, path.lanes)) return false;
    Return(inside);
  } else {
    inside.next = callee.code.data();
    Park(inside);
  }
  return true;
}

void Warp::Return(const Path& path) {
  Frame* frame = path.frame;
  Frame* caller = frame->caller;
  const CallSite& site = caller->function->calls[frame->call->target];
  const size_t count =
      std::min<size_t>(site.results.size(), frame->function->result_count);
  for (size_t i = 0; i < count; ++i) {
    CopyLanes(caller->registers[site.results[i].index], frame->registers[i],
              path.lanes);
  }
  Park({caller, frame->call + 1, path.lanes, Wait::kNothing, path.gave_way});
  LeaveFrame(frame, path.lanes);
}

void Warp::Exit(const Path& path) {
  for (Frame* frame = path.frame; frame != nullptr; frame = frame->caller) {
    LeaveFrame(frame, path.lanes);
  }
  live_lanes_ &= ~path.lanes;
  if (live_lanes_ == 0) return block_.OnWarpExit();
  // Nobody waits for a thread that has exited.
  ArriveIfComplete();
  ReleaseWarpWaiters();
}

// Synchronisation.

bool Warp::WaitForWarp(Path path) {
  const Instruction& instruction = *path.next;
  const Lanes& members = (*this)[instruction.operands[2]];
  Mask left_out = 0;
  path.awaited = 0;
  ForEachLane(path.lanes, [&](int lane) {
    path.awaited |= members[lane];
    left_out |= ~members[lane] & Mask{1} << lane;
  });
  if (left_out != 0) {
    return Fail(left_out, absl::UnimplementedError(
                              "the thread is not in its own member mask"));
  }
  CopyLanes(shared_values_, (*this)[instruction.operands[1]], path.lanes);
  path.wait = Wait::kWarp;
  Park(path);
  ReleaseWarpWaiters();
  return true;
}

// Members may wait at different instructions, or in different calls.
void Warp::ReleaseWarpWaiters() {
  Mask ready = 0;
  for (const Path& path : paths_) {
    if (path.wait == Wait::kWarp) ready |= path.lanes;
  }
  for (Mask before = 0; before != ready;) {
    before = ready;
    for (const Path& path : paths_) {
      if (path.wait == Wait::kWarp && (path.awaited & live_lanes_ & ~ready)) {
        ready &= ~path.lanes;
      }
    }
  }
  sharing_lanes_ = ready;
  if (ready != 0) Resume(Wait::kWarp, ready);
}

bool Warp::WaitAtBarrier(Path path) {
  const auto& operands = path.next->operands;
  const int lane = std::countr_zero(path.lanes);
  const uint32_t barrier = (*this)[operands[2]][lane];
  const uint32_t threads = (*this)[operands[3]][lane];
  if (barrier >= Block::kBarrierCount || threads % kWarpSize != 0) {
    return Fail(path.lanes, absl::UnimplementedError(absl::StrFormat(
                                "there is no barrier %d for %d threads",
                                barrier, threads)));
  }
  block_.Join(barrier, threads, path.lanes, (*this)[operands[1]][0]);
  path.wait = Wait::kBarrier;
  path.awaited = barrier;
  Park(path);
  ArriveIfComplete();
  return true;
}

// Barriers count warps, and a warp arrives when all its live lanes have.
void Warp::ArriveIfComplete() {
  const Path first = paths_.front();
  for (const Path& path : paths_) {
    if (path.wait != Wait::kBarrier || path.awaited != first.awaited) return;
  }
  if (first.next->flow == Flow::kArrive) {
    Resume(Wait::kBarrier, kAllLanes);
  } else {
    at_barrier_ = true;
  }
  block_.Arrive(first.awaited, *first.next);
}

void Warp::LeaveBarrier(int barrier) {
  if (!at_barrier_ || std::cmp_not_equal(paths_.front().awaited, barrier)) {
    return;
  }
  at_barrier_ = false;
  Resume(Wait::kBarrier, kAllLanes);
}

// Finishes the instructions that `lanes` wait at. Their handlers cannot fault.
void Warp::Resume(Wait wait, Mask lanes) {
  for (size_t i = paths_.size(); i-- > 0;) {
    Path path = paths_[i];
    if (path.wait != wait || (path.lanes & lanes) == 0) continue;
    paths_.erase(paths_.begin() + i);
    if (path.next->handler != nullptr) {
      Enter(path.frame);
      path.next->handler(*this, *path.next, path.lanes);
    } else if (wait == Wait::kWarp && checker_ != nullptr) {
      checker_->WarpBarrier(block_.team(), first_thread_);
    }
    Park({path.frame, path.next + 1, path.lanes});
  }
}

// Faults.

void Warp::ReportDeadlock() {
  if (paths_.empty()) return;
  const Path& path = paths_.front();
  Enter(path.frame);
  instruction_ = path.next;
  Fail(path.lanes, absl::DeadlineExceededError(
                       "deadlock: it waits for threads that wait elsewhere"));
}

void Warp::FailAccess(int lane, uint64_t address, uint64_t size,
                      Access access) {
  absl::Status fault = port_.Explain(address, size, size, access);
  const uint64_t window = address - address % kWindowSize;
  if (IsGlobal(address)) {
    grid_.NoteFaultAddress(address);
  } else if (absl::IsOutOfRange(fault)) {
    fault = absl::OutOfRangeError(
        absl::StrFormat("%s of %d bytes at %s address 0x%x is out of bounds",
                        access == Access::kRead ? "read" : "write", size,
                        window == kSharedWindow  ? "shared"
                        : window == kLocalWindow ? "local"
                                                 : "parameter",
                        address - window));
  }
  Fail(Mask{1} << lane, fault);
}

bool Warp::Fail(Mask lanes, const absl::Status& fault) {
  const int lane = std::countr_zero(lanes);
  const Extent& position = block_.position();
  std::string place = absl::StrFormat(
      "block (%d,%d,%d), thread (%d,%d,%d)", position[0], position[1],
      position[2], special_[kThreadIndex][lane],
      special_[kThreadIndex + 1][lane], special_[kThreadIndex + 2][lane]);
  if (frame_->caller != nullptr) {
    absl::StrAppendFormat(&place, ", in %s", function().name);
  }
  std::string line;
  if (instruction_ != nullptr && instruction_->source != nullptr) {
    const Launch& launch = grid_.launch();
    line = Describe(PlaceOfFault(launch.program->PlaceOf(*instruction_),
                                 launch.program->UsesOf(*instruction_),
                                 launch.kernel->name));
    absl::StrAppend(&place, ", at ",
                    !line.empty()
                        ? line
                        : "`" + OnOneLine(instruction_->source->text) + "`");
  }
  grid_.Fail(place, std::move(line), fault);
  return false;
}

}  // namespace omprr::sim::ptx
