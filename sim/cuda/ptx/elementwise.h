#ifndef OMPRR_SIM_CUDA_PTX_ELEMENTWISE_H_
#define OMPRR_SIM_CUDA_PTX_ELEMENTWISE_H_

#include <bit>
#include <cstdint>
#include <type_traits>
#include <utility>

#include "sim/cuda/ptx/code.h"
#include "sim/cuda/ptx/decoder.h"
#include "sim/cuda/ptx/warp.h"

// Makes a whole-warp handler from a lambda that computes one lane. The lambda's
// parameter and result types say how to read and write the operands, with
// `bool` for a predicate. Its first parameter may be the instruction's
// Modifiers.
namespace omprr::sim::ptx {

template <typename Visit>
void ForEachLane(Mask lanes, Visit visit) {
  for (; lanes != 0; lanes &= lanes - 1) visit(std::countr_zero(lanes));
}

inline void CopyLanes(Lanes& to, const Lanes& from, Mask lanes) {
  if (lanes == kAllLanes) {
    to = from;
  } else {
    ForEachLane(lanes, [&](int lane) { to[lane] = from[lane]; });
  }
}

template <typename T>
T FromBits(uint64_t bits) {
  if constexpr (std::is_same_v<T, float>) {
    return std::bit_cast<float>(static_cast<uint32_t>(bits));
  } else if constexpr (std::is_same_v<T, double>) {
    return std::bit_cast<double>(bits);
  } else {
    return static_cast<T>(bits);
  }
}

template <typename T>
uint64_t ToBits(T value) {
  if constexpr (std::is_same_v<T, float>) {
    return std::bit_cast<uint32_t>(value);
  } else if constexpr (std::is_same_v<T, double>) {
    return std::bit_cast<uint64_t>(value);
  } else {
    return static_cast<uint64_t>(value);
  }
}

// Extends the low bits that `type` covers to 64, by its signedness.
inline uint64_t Extend(uint64_t bits, Type type) {
  const int unused = 64 - type.bits;
  return type.is_signed() ? static_cast<int64_t>(bits << unused) >> unused
                          : bits << unused >> unused;
}

inline void WritePredicate(Lanes& predicate, Mask lanes, Mask value) {
  predicate[0] = (predicate[0] & ~lanes) | (value & lanes);
}

namespace internal {

template <typename T>
struct Reader {
  T operator[](int lane) const { return FromBits<T>(lanes[lane]); }
  const Lanes& lanes;
};

template <>
struct Reader<bool> {
  explicit Reader(const Lanes& lanes) : mask(lanes[0]) {}
  bool operator[](int lane) const { return (mask >> lane & 1) != 0; }
  Mask mask;
};

template <typename T>
inline constexpr Type kTypeOf = std::is_same_v<T, bool>     ? kPred
                                : std::is_same_v<T, float>  ? kF32
                                : std::is_same_v<T, double> ? kF64
                                                            : kB64;

template <typename Lambda, typename Result, typename... Sources>
struct Mapping {
  static Result Compute(const Modifiers& modifiers, Sources... sources) {
    if constexpr (std::is_invocable_v<Lambda, Sources...>) {
      return Lambda{}(sources...);
    } else {
      return Lambda{}(modifiers, sources...);
    }
  }

  static void Apply(const Modifiers modifiers, Mask lanes, Lanes& out,
                    const Reader<Sources>... in) {
    if constexpr (std::is_same_v<Result, bool>) {
      Mask value = 0;
      ForEachLane(lanes, [&](int lane) {
        value |= Mask{Compute(modifiers, in[lane]...)} << lane;
      });
      WritePredicate(out, lanes, value);
    } else if (lanes == kAllLanes) {
#pragma nounroll
      for (int lane = 0; lane < kWarpSize; ++lane) {
        out[lane] = ToBits(Compute(modifiers, in[lane]...));
      }
    } else {
      ForEachLane(lanes, [&](int lane) {
        out[lane] = ToBits(Compute(modifiers, in[lane]...));
      });
    }
  }

  static bool Run(Warp& warp, const Instruction& instruction, Mask lanes) {
    [&]<size_t... I>(std::index_sequence<I...>) {
      Apply(instruction.modifiers, lanes, warp[instruction.operands[0]],
            Reader<Sources>{warp[instruction.operands[I + 1]]}...);
    }(std::index_sequence_for<Sources...>());
    return true;
  }

  static void Decode(Decoder& decoder) {
    decoder.Emit(Run,
                 {decoder.Destination(), decoder.Source(kTypeOf<Sources>)...});
  }
};

template <typename Lambda, typename Result, typename... Sources>
Mapping<Lambda, Result, Sources...> MappingOf(Result (Lambda::*)(Sources...)
                                                  const);

template <typename Lambda, typename Result, typename... Sources>
Mapping<Lambda, Result, Sources...> MappingOf(
    Result (Lambda::*)(const Modifiers&, Sources...) const);

template <typename Lambda>
using MappingFor = decltype(MappingOf(&Lambda::operator()));

}  // namespace internal

template <typename Lambda>
Handler Elementwise(Lambda /*compute*/) {
  return internal::MappingFor<Lambda>::Run;
}

// Emits the current statement as `destination = compute(sources...)`.
template <typename Lambda>
void Map(Decoder& decoder, Lambda /*compute*/) {
  internal::MappingFor<Lambda>::Decode(decoder);
}

// Calls `visit` with a zero of the C++ type for a 16, 32 or 64-bit integer.
template <typename Visit>
void WithIntegerType(Type type, Visit visit) {
  if (!type.is_integer()) return;
  const bool is_signed = type.is_signed();
  if (type.bits == 16) is_signed ? visit(int16_t{}) : visit(uint16_t{});
  if (type.bits == 32) is_signed ? visit(int32_t{}) : visit(uint32_t{});
  if (type.bits == 64) is_signed ? visit(int64_t{}) : visit(uint64_t{});
}

}  // namespace omprr::sim::ptx

#endif  // OMPRR_SIM_CUDA_PTX_ELEMENTWISE_H_
