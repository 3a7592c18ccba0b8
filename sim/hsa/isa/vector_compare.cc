// The v_cmp and v_cmpx families.

#include <bit>
#include <string>

#include "sim/hsa/isa/bits.h"
#include "sim/hsa/isa/vector_operation.h"

namespace omprr::sim::hsa {
namespace {

using enum VectorOperation::Trait;

template <typename T>
T Value(T x) {
  return x;
}
float Value(Half x) { return x.ToFloat(); }

template <typename Function>
void DefinePair(VectorTable& t, const std::string& name, Function function,
                unsigned traits = 0) {
  t.Define("v_cmp_" + name + "_#", function, traits);
  t.Define("v_cmpx_" + name + "_#", function, traits | kWritesExec);
}

template <typename T>
void DefineOrderings(VectorTable& t, std::string_view suffix) {
  t.SetInfix(suffix);
  DefinePair(t, "f", [](T, T) { return false; });
  DefinePair(t, "eq", [](T a, T b) { return Value(a) == Value(b); });
  DefinePair(t, "lt", [](T a, T b) { return Value(a) < Value(b); });
  DefinePair(t, "le", [](T a, T b) { return Value(a) <= Value(b); });
  DefinePair(t, "gt", [](T a, T b) { return Value(a) > Value(b); });
  DefinePair(t, "ge", [](T a, T b) { return Value(a) >= Value(b); });
}

template <typename T>
void DefineForInteger(VectorTable& t, std::string_view suffix) {
  DefineOrderings<T>(t, suffix);
  DefinePair(t, "ne", [](T a, T b) { return a != b; });
  DefinePair(t, "t", [](T, T) { return true; });
}

// The bit of v_cmp_class's mask that a number falls under.
template <typename Bits>
int ClassOf(Bits bits, int fraction_bits) {
  const Bits sign = Bits{1} << (kBitsIn<Bits> - 1);
  const Bits smallest_normal = Bits{1} << fraction_bits;
  const Bits infinity = sign - smallest_normal;
  const Bits magnitude = bits & (sign - 1);
  if (magnitude > infinity) return (magnitude & smallest_normal >> 1) != 0;
  // Classes 2 to 9 run from minus to plus infinity.
  const int rank = (magnitude != 0) + (magnitude >= smallest_normal) +
                   (magnitude == infinity);
  return (bits & sign) != 0 ? 5 - rank : 6 + rank;
}

template <typename T, typename Bits, int kFractionBits>
void DefineForFloat(VectorTable& t, std::string_view suffix) {
  static constexpr auto kDiffer = [](T a, T b) {
    return __builtin_islessgreater(Value(a), Value(b)) != 0;
  };
  static constexpr auto kUnordered = [](T a, T b) {
    return __builtin_isunordered(Value(a), Value(b)) != 0;
  };
  DefineOrderings<T>(t, suffix);
  DefinePair(t, "lg", kDiffer);
  DefinePair(t, "nlg", [](T a, T b) { return !kDiffer(a, b); });
  DefinePair(t, "u", kUnordered);
  DefinePair(t, "o", [](T a, T b) { return !kUnordered(a, b); });
  DefinePair(t, "neq", [](T a, T b) { return Value(a) != Value(b); });
  DefinePair(t, "nlt", [](T a, T b) { return !(Value(a) < Value(b)); });
  DefinePair(t, "nle", [](T a, T b) { return !(Value(a) <= Value(b)); });
  DefinePair(t, "ngt", [](T a, T b) { return !(Value(a) > Value(b)); });
  DefinePair(t, "nge", [](T a, T b) { return !(Value(a) >= Value(b)); });
  DefinePair(t, "tru", [](T, T) { return true; });
  DefinePair(
      t, "class",
      [](T a, uint32_t mask) {
        return (mask >> ClassOf(std::bit_cast<Bits>(a), kFractionBits) & 1) !=
               0;
      },
      kKeepsSubnormalInputs);
}

}  // namespace

void DefineComparisons(VectorTable& table) {
  DefineForInteger<uint16_t>(table, "u16");
  DefineForInteger<int16_t>(table, "i16");
  DefineForInteger<uint32_t>(table, "u32");
  DefineForInteger<int32_t>(table, "i32");
  DefineForInteger<uint64_t>(table, "u64");
  DefineForInteger<int64_t>(table, "i64");
  DefineForFloat<Half, uint16_t, 10>(table, "f16");
  DefineForFloat<float, uint32_t, 23>(table, "f32");
  DefineForFloat<double, uint64_t, 52>(table, "f64");
}

}  // namespace omprr::sim::hsa
