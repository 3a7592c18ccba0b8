#ifndef OMPRR_SIM_HSA_ISA_INSTRUCTION_H_
#define OMPRR_SIM_HSA_ISA_INSTRUCTION_H_

#include <array>
#include <cstdint>
#include <string>

namespace omprr::sim::hsa {

struct Wave;
struct VectorOperation;

inline constexpr int kLanes = 64;

// Special registers, by their place in the scalar register file.
inline constexpr int kFlatScratch = 102;
inline constexpr int kXnackMask = 104;
inline constexpr int kVcc = 106;
inline constexpr int kM0 = 124;
inline constexpr int kExec = 126;
inline constexpr int kScalarRegisters = 128;

// Accumulation registers follow the ordinary ones in the vector register file.
inline constexpr int kFirstAccumulator = 256;
inline constexpr int kVectorRegisters = 512;

// Flat addresses with these upper halves mean LDS and scratch, as under Linux.
inline constexpr uint64_t kSharedAperture = uint64_t{1} << 48;
inline constexpr uint64_t kPrivateAperture = uint64_t{2} << 48;

// How an instruction reads an operand. It decides what a constant's bits are.
enum class Type : uint8_t {
  kNone,
  kMask,  // One bit for each lane, in a pair of scalar registers.
  kInt16,
  kInt32,
  kInt64,
  kSignedInt64,
  kHalf,
  kFloat,
  kDouble,
};

constexpr bool IsWide(Type type) {
  return type == Type::kInt64 || type == Type::kSignedInt64 ||
         type == Type::kDouble;
}
constexpr bool IsNarrow(Type type) {
  return type == Type::kInt16 || type == Type::kHalf;
}
constexpr bool IsFloat(Type type) { return type >= Type::kHalf; }

// Part of a 32-bit register.
struct Field {
  uint8_t shift = 0;
  uint8_t bits = 32;

  bool whole() const { return bits == 32; }
  uint32_t mask() const { return ~0u >> (32 - bits) << shift; }
};

inline constexpr Field kLowHalf = {0, 16};
inline constexpr Field kHighHalf = {16, 16};

struct Operand {
  enum class Kind : uint8_t { kAbsent, kConstant, kScalar, kVector };

  static Operand Scalar(int index, int count) {
    return {.kind = Kind::kScalar,
            .count = static_cast<uint8_t>(count),
            .index = static_cast<uint16_t>(index)};
  }

  bool present() const { return kind != Kind::kAbsent; }
  bool is_vector() const { return kind == Kind::kVector; }
  bool modified() const {
    return negate || absolute || widen_half || !field.whole();
  }

  Kind kind = Kind::kAbsent;
  uint8_t count = 0;   // Of registers.
  uint16_t index = 0;  // Of the first register.
  Field field;
  bool sign_extend = false;
  bool absolute = false;
  bool negate = false;
  bool widen_half = false;  // A half that the operation takes as a float.
  uint64_t constant = 0;
};

// A DPP modifier: the lane from which each lane takes its first source.
struct LanePermutation {
  static constexpr int8_t kNoLane = -1;

  std::array<int8_t, kLanes> source = {};
  uint64_t written_lanes = 0;
  bool zero_if_missing = false;  // Otherwise such a lane is not written.
};

// What a memory instruction moves for each lane.
struct Transfer {
  using Combine = uint64_t (*)(uint64_t old, uint64_t data, uint64_t second);

  uint8_t bytes = 0;
  bool sign_extend = false;
  Field field;                // The half of the register that a d16 form uses.
  Combine combine = nullptr;  // For atomics.
};

// An instruction, decoded once into the form that its handler wants.
struct Instruction {
  using Handler = void (*)(Wave&, const Instruction&);

  // What becomes of the bits outside the destination's field.
  enum class Rest : uint8_t { kZero, kSignExtend, kPreserve };

  Handler execute = nullptr;
  uint32_t size = 0;
  const char* approximate_name = nullptr;  // Null if the result is exact.
  bool is_division_guess = false;  // Approximate, but later steps correct it.
  // The instruction that ran after this one last time, which saves a look-up.
  mutable const Instruction* successor = nullptr;
  uint64_t pc = 0;
  Operand destination;
  std::array<Operand, 3> sources;

  // Vector arithmetic.
  const VectorOperation* operation = nullptr;
  Operand mask_destination;
  std::array<Operand, 3> high_sources;  // For the second half of a packed form.
  Rest rest = Rest::kZero;
  bool clamp = false;
  bool permutes = false;
  float output_scale = 1;

  // Memory.
  Transfer transfer;
  Operand address;
  Operand base;
  Operand scalar_offset;
  std::array<int32_t, 2> offsets = {};
  bool bypasses_cache = false;  // As an atomic load does.
  bool indexed = false;         // A buffer address starts with an index.

  LanePermutation permutation;
  std::string text;
};

}  // namespace omprr::sim::hsa

#endif  // OMPRR_SIM_HSA_ISA_INSTRUCTION_H_
