#include "sim/hsa/isa/atomics.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <type_traits>

#include "absl/strings/strip.h"
#include "sim/core/ieee.h"
#include "sim/hsa/isa/half.h"

namespace omprr::sim::hsa {
namespace {

template <typename T>
using BitsOf = std::conditional_t<sizeof(T) == 4, uint32_t, uint64_t>;

// The lambda takes the old value and the two data operands.
template <typename T, typename Function>
Transfer Atomic(Function) {
  return {.bytes = sizeof(T),
          .combine = [](uint64_t old, uint64_t a, uint64_t b) -> uint64_t {
            const auto value = [](uint64_t bits) {
              return std::bit_cast<T>(static_cast<BitsOf<T>>(bits));
            };
            const T result = Function()(value(old), value(a), value(b));
            return std::bit_cast<BitsOf<T>>(result);
          }};
}

template <typename T>
std::optional<Transfer> FindInteger(std::string_view name) {
  using Signed = std::make_signed_t<T>;
  if (name == "add") return Atomic<T>([](T old, T a, T) { return old + a; });
  if (name == "sub") return Atomic<T>([](T old, T a, T) { return old - a; });
  if (name == "rsub") return Atomic<T>([](T old, T a, T) { return a - old; });
  if (name == "and") return Atomic<T>([](T old, T a, T) { return old & a; });
  if (name == "or") return Atomic<T>([](T old, T a, T) { return old | a; });
  if (name == "xor") return Atomic<T>([](T old, T a, T) { return old ^ a; });
  if (name == "swap" || name == "wrxchg") {
    return Atomic<T>([](T, T a, T) { return a; });
  }
  if (name == "umin") {
    return Atomic<T>([](T old, T a, T) { return std::min(old, a); });
  }
  if (name == "umax") {
    return Atomic<T>([](T old, T a, T) { return std::max(old, a); });
  }
  if (name == "smin") {
    return Atomic<T>([](T old, T a, T) { return std::min<Signed>(old, a); });
  }
  if (name == "smax") {
    return Atomic<T>([](T old, T a, T) { return std::max<Signed>(old, a); });
  }
  if (name == "inc") {
    return Atomic<T>([](T old, T top, T) { return old >= top ? 0 : old + 1; });
  }
  if (name == "dec") {
    return Atomic<T>(
        [](T old, T top, T) { return old == 0 || old > top ? top : old - 1; });
  }
  if (name == "mskor") {
    return Atomic<T>([](T old, T mask, T a) { return (old & ~mask) | a; });
  }
  // Memory and LDS take the two operands in opposite orders.
  if (name == "cmpswap") {
    return Atomic<T>([](T old, T a, T key) { return old == key ? a : old; });
  }
  if (name == "cmpst") {
    return Atomic<T>([](T old, T key, T a) { return old == key ? a : old; });
  }
  return std::nullopt;
}

template <typename T>
std::optional<Transfer> FindFloat(std::string_view name) {
  if (name == "add") return Atomic<T>([](T old, T a, T) { return old + a; });
  if (name == "min") {
    return Atomic<T>([](T old, T a, T) {
      return old == a && std::signbit(a) ? a : std::fmin(old, a);
    });
  }
  if (name == "max") {
    return Atomic<T>([](T old, T a, T) {
      return old == a && !std::signbit(a) ? a : std::fmax(old, a);
    });
  }
  if (name == "cmpst") {
    return Atomic<T>([](T old, T key, T a) { return old == key ? a : old; });
  }
  return std::nullopt;
}

uint32_t AddHalves(uint32_t a, uint32_t b) {
  return Half::Round(Half{static_cast<uint16_t>(a)}.ToExact() +
                     Half{static_cast<uint16_t>(b)}.ToExact())
      .bits;
}

}  // namespace

std::optional<Transfer> FindMemoryAtomic(std::string_view name) {
  if (name == "add_f32") {
    // gfx90a's memory system has no f32 subnormals.
    return Atomic<float>([](float old, float a, float) {
      return ieee::Add(old, a, {.flush_inputs = true, .flush_result = true});
    });
  }
  if (name == "pk_add_f16") {
    return Atomic<uint32_t>([](uint32_t old, uint32_t a, uint32_t) {
      return AddHalves(old, a) | AddHalves(old >> 16, a >> 16) << 16;
    });
  }
  if (absl::ConsumeSuffix(&name, "_f64")) return FindFloat<double>(name);
  if (absl::ConsumeSuffix(&name, "_x2")) return FindInteger<uint64_t>(name);
  return FindInteger<uint32_t>(name);
}

std::optional<Transfer> FindLdsAtomic(std::string_view operation,
                                      std::string_view type) {
  if (type == "f32") return FindFloat<float>(operation);
  if (type == "f64") return FindFloat<double>(operation);
  if (operation == "min") operation = type.starts_with('i') ? "smin" : "umin";
  if (operation == "max") operation = type.starts_with('i') ? "smax" : "umax";
  return type.ends_with("64") ? FindInteger<uint64_t>(operation)
                              : FindInteger<uint32_t>(operation);
}

}  // namespace omprr::sim::hsa
