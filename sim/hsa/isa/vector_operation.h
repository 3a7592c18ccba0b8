#ifndef OMPRR_SIM_HSA_ISA_VECTOR_OPERATION_H_
#define OMPRR_SIM_HSA_ISA_VECTOR_OPERATION_H_

#include <array>
#include <bit>
#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>

#include "sim/hsa/isa/half.h"
#include "sim/hsa/isa/instruction.h"

// A vector operation is written as a lambda for one lane. Its signature gives
// the operand types, and it is compiled into a loop over the lanes. Operand
// modifiers, EXEC and the floating-point mode are applied around that loop, so
// one definition serves the VOP1, VOP2, VOP3, SDWA, DPP and packed encodings.
namespace omprr::sim::hsa {

// The lanes of one source. A mask has a word for each lane too.
struct SourceRows {
  const uint32_t* low = nullptr;
  const uint32_t* high = nullptr;
};

// A result that comes with a bit for a mask, such as a carry.
template <typename T>
struct Flagged {
  T value;
  bool flag;
};

struct VectorOperation {
  enum Trait : uint16_t {
    kAccumulates = 1 << 0,     // The destination is also the last source.
    kKeepsOtherHalf = 1 << 1,  // Other 16-bit results zero the upper half.
    // The ISA bounds the error but fixes no bits. The last source is the
    // Direction in which the result is to move.
    kApproximate = 1 << 2,
    kKeepsSubnormalInputs = 1 << 3,
    kReadsVcc = 1 << 4,     // As a last source that the assembly omits.
    kReadsLaneId = 1 << 5,  // Likewise.
    kWritesExec = 1 << 6,
  };

  // Computes the first `count` lanes.
  using Loop = void (*)(const SourceRows* sources, int count, uint32_t* low,
                        uint32_t* high, uint32_t* flags);

  bool Has(Trait trait) const { return (traits & trait) != 0; }

  // Whether the last source is one that no operand holds.
  bool has_implicit_source() const {
    return (traits & (kApproximate | kReadsVcc | kReadsLaneId)) != 0;
  }

  Loop loop = nullptr;
  Type result = Type::kNone;
  bool sets_flags = false;
  uint8_t source_count = 0;
  std::array<Type, 4> sources = {};
  unsigned traits = 0;
};

namespace internal {

template <typename T>
constexpr Type TypeOf() {
  if (std::is_same_v<T, bool>) return Type::kMask;
  if (std::is_same_v<T, Half>) return Type::kHalf;
  if (std::is_same_v<T, float>) return Type::kFloat;
  if (std::is_same_v<T, double>) return Type::kDouble;
  if (std::is_same_v<T, int64_t>) return Type::kSignedInt64;
  if (sizeof(T) == 8) return Type::kInt64;
  return sizeof(T) == 2 ? Type::kInt16 : Type::kInt32;
}

template <typename T>
T ReadLane(const SourceRows& rows, int lane) {
  if constexpr (std::is_same_v<T, bool>) {
    return rows.low[lane] != 0;
  } else if constexpr (sizeof(T) == 2) {
    return std::bit_cast<T>(static_cast<uint16_t>(rows.low[lane]));
  } else if constexpr (sizeof(T) == 4) {
    return std::bit_cast<T>(rows.low[lane]);
  } else {
    return std::bit_cast<T>(rows.low[lane] | uint64_t{rows.high[lane]} << 32);
  }
}

template <typename T>
struct ResultTraits {
  static constexpr Type kType = TypeOf<T>();
  static constexpr bool kSetsFlag = false;

  static void Write(T value, uint32_t& low, uint32_t& high, uint32_t&) {
    if constexpr (sizeof(T) == 2) {
      low = std::bit_cast<uint16_t>(value);
    } else if constexpr (sizeof(T) == 4) {
      low = std::bit_cast<uint32_t>(value);
    } else {
      low = static_cast<uint32_t>(std::bit_cast<uint64_t>(value));
      high = std::bit_cast<uint64_t>(value) >> 32;
    }
  }
};

template <>
struct ResultTraits<bool> {
  static constexpr Type kType = Type::kNone;
  static constexpr bool kSetsFlag = true;

  static void Write(bool value, uint32_t&, uint32_t&, uint32_t& flag) {
    flag = value ? ~0u : 0;
  }
};

template <typename T>
struct ResultTraits<Flagged<T>> {
  static constexpr Type kType = TypeOf<T>();
  static constexpr bool kSetsFlag = true;

  static void Write(Flagged<T> result, uint32_t& low, uint32_t& high,
                    uint32_t& flag) {
    ResultTraits<T>::Write(result.value, low, high, flag);
    flag = result.flag ? ~0u : 0;
  }
};

template <typename Function, typename Result, typename... Sources>
struct LaneLoop {
  template <size_t... kIndex>
  [[gnu::always_inline]] static void Run(const SourceRows* sources, int count,
                                         uint32_t* __restrict low,
                                         uint32_t* __restrict high,
                                         uint32_t* __restrict flags) {
    for (int lane = 0; lane < count; ++lane) {
      ResultTraits<Result>::Write(
          Function()(ReadLane<Sources>(sources[kIndex], lane)...), low[lane],
          high[lane], flags[lane]);
    }
  }

  // The same, for a host with wider vectors and a fused multiply-add.
  template <size_t... kIndex>
  [[gnu::target("avx2,fma")]] static void RunWithAvx2(const SourceRows* sources,
                                                      int count, uint32_t* low,
                                                      uint32_t* high,
                                                      uint32_t* flags) {
    Run<kIndex...>(sources, count, low, high, flags);
  }

  template <size_t... kIndex>
  static VectorOperation::Loop Get(std::index_sequence<kIndex...>) {
    return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")
               ? RunWithAvx2<kIndex...>
               : Run<kIndex...>;
  }
};

template <typename Function, typename Result, typename... Sources>
VectorOperation Describe(Result (Function::*)(Sources...) const) {
  return {LaneLoop<Function, Result, Sources...>::Get(
              std::index_sequence_for<Sources...>()),
          ResultTraits<Result>::kType,
          ResultTraits<Result>::kSetsFlag,
          sizeof...(Sources),
          {TypeOf<Sources>()...}};
}

}  // namespace internal

class VectorTable {
 public:
  using Entry = std::pair<const std::string, VectorOperation>;

  // An integer operation that the clamp modifier makes saturate has a second
  // entry, with this after its name.
  static constexpr std::string_view kSaturating = " clamp";

  static const VectorTable& Get();

  // The lambda must capture nothing.
  template <typename Function>
  void Define(std::string_view name, Function, unsigned traits = 0) {
    Add(name, internal::Describe(&Function::operator()), traits);
  }

  // Sets what "#" stands for in the names that follow.
  void SetInfix(std::string_view infix) { infix_ = infix; }

  const Entry* Find(std::string_view name) const;

 private:
  void Add(std::string_view name, VectorOperation operation, unsigned traits);

  std::map<std::string, VectorOperation, std::less<>> operations_;
  std::string infix_;
};

void DefineIntegerOperations(VectorTable& table);
void DefineFloatOperations(VectorTable& table);
void DefineEstimates(VectorTable& table);
void DefineComparisons(VectorTable& table);

}  // namespace omprr::sim::hsa

#endif  // OMPRR_SIM_HSA_ISA_VECTOR_OPERATION_H_
