#ifndef OMPRR_SIM_CUDA_PTX_CODE_H_
#define OMPRR_SIM_CUDA_PTX_CODE_H_

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "sim/core/ieee.h"
#include "sim/cuda/ptx/syntax.h"

// PTX decoded for execution: names are resolved, and each instruction points at
// a function that carries it out for a whole warp.
namespace omprr::sim::ptx {

inline constexpr int kWarpSize = 32;

// One bit for each lane of a warp.
using Mask = uint32_t;
inline constexpr Mask kAllLanes = ~Mask{0};

// One register across a warp. A value narrower than 64 bits is in the low bits,
// and readers ignore the rest. A predicate is a Mask in element 0.
using Lanes = std::array<uint64_t, kWarpSize>;

// Where the per-block and per-thread spaces appear among generic addresses.
// These are not valid x86-64 addresses, so no device memory can be there.
inline constexpr uint64_t kWindowSize = uint64_t{1} << 32;
inline constexpr uint64_t kSharedWindow = 0x00f1'0000'0000'0000;
inline constexpr uint64_t kLocalWindow = 0x00f2'0000'0000'0000;
inline constexpr uint64_t kParamWindow = 0x00f3'0000'0000'0000;

constexpr uint64_t WindowOf(Space space) {
  if (space == Space::kShared) return kSharedWindow;
  if (space == Space::kLocal) return kLocalWindow;
  return space == Space::kParam ? kParamWindow : 0;
}

constexpr bool IsGlobal(uint64_t address) {
  const uint64_t window = address - address % kWindowSize;
  return window != kSharedWindow && window != kLocalWindow &&
         window != kParamWindow;
}

// Shared memory starts here, so that a null pointer into it faults.
inline constexpr uint64_t kFirstSharedAddress = 1024;

// The most local memory that a thread can have on any NVIDIA GPU.
inline constexpr uint64_t kMaxStackBytes = 512 << 10;

// The special registers that stay the same while a block runs.
inline constexpr std::string_view kSpecialRegisters[] = {
    "%tid.x",       "%tid.y",       "%tid.z",       "%ntid.x",
    "%ntid.y",      "%ntid.z",      "%ctaid.x",     "%ctaid.y",
    "%ctaid.z",     "%nctaid.x",    "%nctaid.y",    "%nctaid.z",
    "%laneid",      "%warpid",      "%lanemask_eq", "%lanemask_lt",
    "%lanemask_le", "%lanemask_gt", "%lanemask_ge", "%dynamic_smem_size"};

// The index of a special register, or -1.
constexpr int SpecialRegister(std::string_view name) {
  for (int i = 0; i < std::ssize(kSpecialRegisters); ++i) {
    if (kSpecialRegisters[i] == name) return i;
  }
  return -1;
}

struct Operand {
  enum Bank : uint32_t { kConstant, kRegister, kSpecial };

  // Constant 0 of every function has all its bits set: a true predicate.
  uint32_t bank : 2 = kConstant;
  uint32_t index : 30 = 0;
};

// What the functions that carry out instructions need to know of the modifiers.
struct Modifiers {
  Type type;
  Type source_type;
  ieee::Mode mode;
  bool saturate = false;
  // Of a load or a store: it is volatile, or has an ordering.
  bool is_atomic = false;
  Space space = Space::kGeneric;
  uint8_t variant = 0;  // Its meaning depends on the instruction.
};

class Warp;
struct Instruction;

// Returns false after reporting a fault to the warp.
using Handler = bool (*)(Warp& warp, const Instruction& instruction,
                         Mask lanes);

enum class Flow : uint8_t {
  kNext,    // Runs its handler.
  kPoll,    // Likewise, and may be part of a spin loop.
  kJoin,    // A branch target, where diverged lanes can meet.
  kBranch,  // To `target`.
  kCall,    // Call site number `target`.
  kReturn,
  kExit,
  kWarpSync,  // Operands: result, value to share, member mask, then any others.
  kBarrier,   // Operands: result, predicate, barrier, thread count or 0.
  kArrive,    // As kBarrier, without waiting for other warps.
};

struct Instruction {
  Handler handler = nullptr;
  Flow flow = Flow::kNext;
  bool guard_negated = false;
  Modifiers modifiers;
  Operand guard;
  std::array<Operand, 6> operands;  // Results first.
  uint32_t target = 0;
  uint32_t rank = 0;  // Diverged lanes at the lowest rank run first.
  uint64_t offset = 0;
  const Statement* source = nullptr;
};

struct Function;

// Arguments and results are lists of 8-byte pieces, each in a register.
struct CallSite {
  const Function* callee = nullptr;  // Null if the call is through operand 0.
  std::vector<Operand> arguments;
  std::vector<Operand> results;
};

// A product that a later addition may use unrounded, or such an addition.
struct Fusion {
  // Where the factors and the rounded product of a `mul` are kept.
  struct Product {
    Operand left;
    Operand right;
    Operand rounded;
    bool negated = false;  // On its way to the addition.
  };

  Handler unfused = nullptr;
  // A `mul` has its own first. An addition has one for each such operand.
  std::array<std::optional<Product>, 2> products;
  bool subtracts = false;
  std::string name;  // Of the pair, as in "mul.f64+add.f64".
};

struct KernelParameter {
  uint64_t offset = 0;
  uint64_t size = 0;
};

struct Function {
  const FunctionSyntax* syntax = nullptr;
  std::string_view name;
  uint32_t index = 0;
  uint64_t address = 0;

  // Set instead of `code` for what the driver provides, such as vprintf.
  Handler builtin = nullptr;
  std::vector<Instruction> code;
  std::vector<Lanes> constants;
  std::vector<CallSite> calls;
  std::vector<Fusion> fusions;
  std::vector<std::string> errors;  // Of instructions that fail when run.

  // Registers hold the results' pieces, then the arguments', then the rest.
  uint32_t result_count = 0;
  uint32_t argument_count = 0;
  uint32_t register_count = 0;
  uint64_t local_size = 0;
  uint64_t local_alignment = 16;

  std::vector<KernelParameter> kernel_parameters;
  uint64_t kernel_parameter_bytes = 0;

  // What the code names, for working out a kernel's shared memory.
  std::vector<const Function*> functions_used;
  std::vector<const VariableSyntax*> shared_used;
};

}  // namespace omprr::sim::ptx

#endif  // OMPRR_SIM_CUDA_PTX_CODE_H_
