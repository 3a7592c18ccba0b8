#include <cmath>
#include <optional>
#include <utility>

#include "sim/cuda/ptx/elementwise.h"
#include "sim/cuda/ptx/floats.h"
#include "sim/cuda/ptx/instructions.h"

namespace omprr::sim::ptx {
namespace {

using M = Modifiers;

// A comparison is the set of orderings for which it holds.
enum Ordering : uint8_t { kLess = 1, kEqual = 2, kGreater = 4, kUnordered = 8 };

int TakeComparison(Decoder& d) {
  const int index =
      d.TakeOneOf({"lt", "eq", "le", "gt", "ne", "ge", "num", "nan", "ltu",
                   "equ", "leu", "gtu", "neu", "geu"});
  if (index >= 0) return index + 1;
  constexpr int kUnsigned[] = {0, kLess, kLess | kEqual, kGreater,
                               kGreater | kEqual};
  return kUnsigned[d.TakeOneOf({"lo", "ls", "hi", "hs"}) + 1];
}

template <typename T>
bool Holds(uint8_t orderings, T a, T b) {
  const int ordering = (a < b ? kLess : 0) | (a == b ? kEqual : 0) |
                       (a > b ? kGreater : 0) |
                       (std::isunordered(a, b) ? kUnordered : 0);
  return (orderings & ordering) != 0;
}

void EmitFloatComparison(Decoder& d, Operand result, Operand a, Operand b) {
  M& modifiers = d.modifiers();
  modifiers.mode.flush_inputs = d.Take("ftz");
  Handler handler = Elementwise([](const M& m, uint64_t x, uint64_t y) {
    return Holds(m.variant, ReadFloat(x, m.source_type, m.mode.flush_inputs),
                 ReadFloat(y, m.source_type, m.mode.flush_inputs));
  });
  if (modifiers.source_type == kF64) {
    handler = Elementwise(
        [](const M& m, double x, double y) { return Holds(m.variant, x, y); });
  } else if (modifiers.source_type == kF32 && !modifiers.mode.flush_inputs) {
    handler = Elementwise(
        [](const M& m, float x, float y) { return Holds(m.variant, x, y); });
  }
  d.Emit(handler, {result, a, b});
}

// All six reduce to `==` or `<`, with the operands swapped or the result
// inverted.
void EmitIntegerComparison(Decoder& d, Operand result, Operand a, Operand b) {
  M& modifiers = d.modifiers();
  if (modifiers.variant >= (kLess | kEqual | kGreater)) return d.Reject();
  const bool inverted = !std::has_single_bit(modifiers.variant);
  const int ordering = inverted ? ~modifiers.variant & 7 : modifiers.variant;
  if (ordering == kGreater) std::swap(a, b);
  modifiers.variant = inverted;
  WithIntegerType(modifiers.source_type, [&]<typename T>(T) {
    const Handler equal = Elementwise(
        [](const M& m, T x, T y) { return (x == y) != (m.variant != 0); });
    const Handler less = Elementwise(
        [](const M& m, T x, T y) { return (x < y) != (m.variant != 0); });
    d.Emit(ordering == kEqual ? equal : less, {result, a, b});
  });
}

void DecodeSet(Decoder& d) {
  M& modifiers = d.modifiers();
  const Type compared = modifiers.source_type;
  const int combination = d.TakeOneOf({"and", "or", "xor"});
  modifiers.variant = TakeComparison(d);
  if (modifiers.variant == 0 || compared.paired || compared.bits < 16) {
    return d.Reject();
  }
  const auto [first, second] = d.DestinationPair();
  const Operand a = d.Source(compared);
  const Operand b = d.Source(compared);
  const bool direct = d.name() == "setp" && combination < 0 && !second;
  const Operand truth = direct ? first : d.Temporary();
  (compared.is_float() ? EmitFloatComparison : EmitIntegerComparison)(d, truth,
                                                                      a, b);
  if (direct) return;

  // Without a combination, this is `and` with true.
  const Operand other = combination >= 0 ? d.Source(kPred) : Operand{};
  const auto combine = [&](Operand result, bool inverted) {
    modifiers.variant = std::max(combination, 0) << 1 | inverted;
    d.Emit(Elementwise([](const M& m, bool x, bool y) -> bool {
             x ^= (m.variant & 1) != 0;
             return m.variant < 2 ? x && y : m.variant < 4 ? x || y : x != y;
           }),
           {result, truth, other});
  };
  const Handler copy = Elementwise([](bool x) { return x; });
  // Either result may be the operand `other`.
  const Operand opposite = d.Temporary();
  if (second) combine(opposite, true);
  combine(truth, false);
  if (d.name() == "setp") {
    d.Emit(copy, {first, truth});
    if (second) d.Emit(copy, {*second, opposite});
    return;
  }
  if (d.type().is_half()) return d.Reject();
  const uint64_t when_true = d.type() == kF32 ? ToBits(1.0f) : ~uint64_t{0};
  d.Emit(Elementwise([](bool x, uint64_t value) { return x ? value : 0; }),
         {first, truth, d.Constant(when_true)});
}

template <typename T>
void DecodeTest(Decoder& d) {
  const int test = d.TakeOneOf(
      {"finite", "infinite", "number", "notanumber", "normal", "subnormal"});
  if (test < 0) return;
  d.modifiers().variant = test;
  Map(d, [](const M& m, T x) {
    const bool subnormal = std::fpclassify(x) == FP_SUBNORMAL;
    // PTX counts zero as normal.
    const bool answers[] = {std::isfinite(x),
                            std::isinf(x),
                            !std::isnan(x),
                            std::isnan(x),
                            std::isfinite(x) && !subnormal,
                            subnormal};
    return answers[m.variant];
  });
}

}  // namespace

void DecodeComparison(Decoder& decoder) {
  if (decoder.name() == "setp" || decoder.name() == "set") {
    DecodeSet(decoder);
  } else if (decoder.name() == "testp") {
    if (decoder.type() == kF32) DecodeTest<float>(decoder);
    if (decoder.type() == kF64) DecodeTest<double>(decoder);
  }
}

}  // namespace omprr::sim::ptx
