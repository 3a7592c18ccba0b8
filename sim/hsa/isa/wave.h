#ifndef OMPRR_SIM_HSA_ISA_WAVE_H_
#define OMPRR_SIM_HSA_ISA_WAVE_H_

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "sim/core/variation.h"
#include "sim/hsa/isa/fault.h"
#include "sim/hsa/isa/global_memory.h"
#include "sim/hsa/isa/instruction.h"

namespace omprr::sim::hsa {

class Watch;

// One vector register: a word for each lane.
struct alignas(64) Row : std::array<uint32_t, kLanes> {};

inline constexpr uint64_t kAllLanes = ~uint64_t{0};

// Calls `visit(lane)` for each set bit, in ascending order.
template <typename Visitor>
[[gnu::always_inline]] inline void ForEachLane(uint64_t mask, Visitor visit) {
  for (; mask != 0; mask &= mask - 1) visit(std::countr_zero(mask));
}

// The MODE register.
struct Mode {
  static constexpr uint32_t kIeeeArithmetic = 0xf0;
  static constexpr uint32_t kIndexingBit = 1 << 27;

  // Nearest-even rounding, and subnormals kept.
  bool is_ieee_arithmetic() const { return (bits & 0xff) == kIeeeArithmetic; }
  // 0 is to nearest, 1 up, 2 down and 3 toward zero.
  int rounding(Type type) const { return bits >> Shift(type) & 3; }
  bool flushes_inputs(Type type) const { return !(bits >> Shift(type) & 0x10); }
  bool flushes_result(Type type) const { return !(bits >> Shift(type) & 0x20); }
  bool clamps_nan_to_zero() const { return (bits & 0x100) != 0; }
  bool handles_signalling_nans() const { return (bits & 0x200) != 0; }
  bool indexes_registers() const { return (bits & kIndexingBit) != 0; }

  // Halves and doubles share their settings.
  static int Shift(Type type) { return type == Type::kFloat ? 0 : 2; }

  uint32_t bits = kIeeeArithmetic;
};

// The private memory of a wave's lanes. It grows as it is used, because a
// dispatch with a dynamic stack asks for far more than it touches.
class Scratch {
 public:
  void Reset(uint32_t bytes_per_lane);
  uint32_t bytes_per_lane() const { return limit_; }

  // A window that holds the first `size` bytes, if they are in bounds. Valid
  // until the next call.
  Window Find(uint64_t size) {
    if (size > usable_ && size <= limit_) Grow(size);
    return {kPrivateAperture, usable_, bytes_.data(), stride_};
  }

 private:
  void Grow(uint64_t needed);

  std::vector<std::byte> bytes_;
  uint64_t stride_ = 0;
  uint64_t usable_ = 0;
  uint32_t limit_ = 0;
};

struct Wave {
  enum class State : uint8_t {
    kRunning,
    kSleeping,  // It gave up the rest of its turn.
    kAtBarrier,
    kEnded,
    kFaulted,
  };

  uint64_t Pair(int index) const {
    return sgprs[index] | uint64_t{sgprs[index + 1]} << 32;
  }
  void SetPair(int index, uint64_t value) {
    sgprs[index] = static_cast<uint32_t>(value);
    sgprs[index + 1] = value >> 32;
  }
  uint64_t exec() const { return Pair(kExec); }

  // The value of a constant or of one or two scalar registers.
  uint64_t Uniform(const Operand& operand) const {
    if (operand.kind != Operand::Kind::kScalar) return operand.constant;
    return operand.count == 1 ? sgprs[operand.index] : Pair(operand.index);
  }

  // The value of any operand in one lane.
  uint64_t InLane(const Operand& operand, int lane) const {
    if (!operand.is_vector()) return Uniform(operand);
    const uint64_t low = vgprs[operand.index][lane];
    if (operand.count == 1) return low;
    return low | uint64_t{vgprs[operand.index + 1][lane]} << 32;
  }

  // Only the first fault is kept.
  void Fail(Fault cause);
  bool faulted() const { return state == State::kFaulted; }

  uint64_t pc = 0;  // Already past the instruction that is executing.
  const Instruction* last = nullptr;  // The one that it ran last.
  State state = State::kRunning;
  bool scc = false;
  Mode mode;
  Direction direction = Direction::kNone;  // For an approximate instruction.
  std::array<uint32_t, kScalarRegisters> sgprs;
  GlobalMemory* memory = nullptr;
  const uint64_t* clock = nullptr;
  Watch* watch = nullptr;   // Null unless the launch is checked.
  uint32_t first_item = 0;  // Of lane 0, in its workgroup.
  std::span<std::byte> lds;
  Scratch scratch;
  Fault fault;
  // Left uninitialised, so that registers a kernel lacks cost no memory.
  std::array<Row, kVectorRegisters> vgprs;
};

}  // namespace omprr::sim::hsa

#endif  // OMPRR_SIM_HSA_ISA_WAVE_H_
