// Scalar arithmetic: the SOP1, SOP2, SOPC and SOPK encodings.

#include <algorithm>
#include <bit>
#include <functional>
#include <string>
#include <type_traits>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/str_cat.h"
#include "sim/hsa/isa/bits.h"
#include "sim/hsa/isa/units.h"
#include "sim/hsa/isa/wave.h"

namespace omprr::sim::hsa {
namespace {

using U32 = uint32_t;
using I32 = int32_t;
using U64 = uint64_t;
using I64 = int64_t;

// Where an operation's sources come from.
enum class Form : uint8_t {
  kPlain,
  kUpdate,           // The destination is also the first source.
  kImmediate,        // The last source is a signed 16-bit immediate.
  kUpdateImmediate,  // Both.
};

struct Operation {
  Instruction::Handler execute;
  bool has_destination;
  std::vector<Type> sources;
  Form form;
};

template <typename T>
constexpr Type kTypeOf = sizeof(T) < 8         ? Type::kInt32
                         : std::is_signed_v<T> ? Type::kSignedInt64
                                               : Type::kInt64;

template <typename Function, typename Result, typename... Sources>
void Execute(Wave& wave, const Instruction& instruction) {
  const auto call = [&]<size_t... kIndex>(std::index_sequence<kIndex...>) {
    return Function()(wave, static_cast<Sources>(
                                wave.Uniform(instruction.sources[kIndex]))...);
  };
  const Result result = call(std::index_sequence_for<Sources...>());
  if constexpr (std::is_same_v<Result, bool>) {
    wave.scc = result;
  } else if constexpr (sizeof(Result) == 8) {
    wave.SetPair(instruction.destination.index, result);
  } else {
    wave.sgprs[instruction.destination.index] = result;
  }
}

class Table {
 public:
  // The lambda takes the wave and the sources. A bool result goes to SCC.
  template <typename Function>
  void Define(std::string_view name, Function, Form form = Form::kPlain) {
    operations_.emplace(name, Describe(&Function::operator(), form));
  }

  const Operation* Find(std::string_view name) const {
    const auto found = operations_.find(name);
    return found == operations_.end() ? nullptr : &found->second;
  }

 private:
  template <typename Function, typename Result, typename... Sources>
  static Operation Describe(Result (Function::*)(Wave&, Sources...) const,
                            Form form) {
    return {Execute<Function, Result, Sources...>,
            !std::is_same_v<Result, bool>,
            {kTypeOf<Sources>...},
            form};
  }

  absl::flat_hash_map<std::string, Operation> operations_;
};

// Most operations set SCC if their result is not zero.
template <typename T>
T Tested(Wave& wave, T result) {
  wave.scc = result != 0;
  return result;
}

U32 WithCarry(Wave& wave, U64 exact) {
  wave.scc = exact >> 32 != 0;
  return exact;
}

I32 WithOverflow(Wave& wave, I64 exact) {
  wave.scc = exact != static_cast<I32>(exact);
  return exact;
}

template <typename T>
T Choose(Wave& wave, bool first, T a, T b) {
  wave.scc = first;
  return first ? a : b;
}

template <int kShift>
void DefineShiftAndAdd(Table& table) {
  table.Define(absl::StrCat("s_lshl", kShift, "_add_u32"),
               [](Wave& w, U32 a, U32 b) {
                 return WithCarry(w, (U64{a} << kShift) + b);
               });
}

void DefineArithmetic(Table& t) {
  t.Define("s_add_u32",
           [](Wave& w, U32 a, U32 b) { return WithCarry(w, U64{a} + b); });
  t.Define("s_sub_u32",
           [](Wave& w, U32 a, U32 b) { return WithCarry(w, U64{a} - b); });
  t.Define("s_addc_u32", [](Wave& w, U32 a, U32 b) {
    return WithCarry(w, U64{a} + b + w.scc);
  });
  t.Define("s_subb_u32", [](Wave& w, U32 a, U32 b) {
    return WithCarry(w, U64{a} - b - w.scc);
  });
  const auto add = [](Wave& w, I32 a, I32 b) {
    return WithOverflow(w, I64{a} + b);
  };
  t.Define("s_add_i32", add);
  t.Define("s_addk_i32", add, Form::kUpdateImmediate);
  t.Define("s_sub_i32",
           [](Wave& w, I32 a, I32 b) { return WithOverflow(w, I64{a} - b); });
  const auto multiply = [](Wave&, U32 a, U32 b) { return a * b; };
  t.Define("s_mul_i32", multiply);
  t.Define("s_mulk_i32", multiply, Form::kUpdateImmediate);
  t.Define("s_mul_hi_u32",
           [](Wave&, U32 a, U32 b) -> U32 { return U64{a} * b >> 32; });
  t.Define("s_mul_hi_i32",
           [](Wave&, I32 a, I32 b) -> I32 { return I64{a} * b >> 32; });
  t.Define("s_min_i32",
           [](Wave& w, I32 a, I32 b) { return Choose(w, a < b, a, b); });
  t.Define("s_min_u32",
           [](Wave& w, U32 a, U32 b) { return Choose(w, a < b, a, b); });
  t.Define("s_max_i32",
           [](Wave& w, I32 a, I32 b) { return Choose(w, a > b, a, b); });
  t.Define("s_max_u32",
           [](Wave& w, U32 a, U32 b) { return Choose(w, a > b, a, b); });
  t.Define("s_abs_i32",
           [](Wave& w, I32 a) { return Tested<U32>(w, std::abs(I64{a})); });
  t.Define("s_absdiff_i32", [](Wave& w, U32 a, U32 b) {
    return Tested<U32>(w, std::abs(I64{static_cast<I32>(a - b)}));
  });
  DefineShiftAndAdd<1>(t);
  DefineShiftAndAdd<2>(t);
  DefineShiftAndAdd<3>(t);
  DefineShiftAndAdd<4>(t);
}

void DefineMoves(Table& t) {
  t.Define("s_movk_i32", [](Wave&, U32 a) { return a; }, Form::kImmediate);
  t.Define(
      "s_cmovk_i32", [](Wave& w, U32 old, U32 a) { return w.scc ? a : old; },
      Form::kUpdateImmediate);
  t.Define("s_sext_i32_i8", [](Wave&, U32 a) { return SignExtend(a, 8); });
  t.Define("s_sext_i32_i16", [](Wave&, U32 a) { return SignExtend(a, 16); });
  t.Define("s_pack_ll_b32_b16",
           [](Wave&, U32 a, U32 b) { return (a & 0xffff) | b << 16; });
  t.Define("s_pack_lh_b32_b16",
           [](Wave&, U32 a, U32 b) { return (a & 0xffff) | (b & 0xffff0000); });
  t.Define("s_pack_hh_b32_b16",
           [](Wave&, U32 a, U32 b) { return a >> 16 | (b & 0xffff0000); });
  t.Define("s_bitreplicate_b64_b32", [](Wave&, U32 a) {
    U64 doubled = 0;
    ForEachLane(a, [&](int bit) { doubled |= U64{3} << 2 * bit; });
    return doubled;
  });
  t.Define("s_flbit_i32", [](Wave&, I32 a) { return FirstUnlikeSign(a); });
  t.Define("s_flbit_i32_i64", [](Wave&, I64 a) { return FirstUnlikeSign(a); });
}

// The operations that come in 32 and 64 bits.
template <typename T>
void DefineBitwise(Table& t) {
  using Signed = std::make_signed_t<T>;
  constexpr U32 kBits = kBitsIn<T>;
  const auto name = [](const char* stem) {
    return absl::StrCat(stem, kBitsIn<T>);
  };
  t.Define(name("s_mov_b"), [](Wave&, T a) { return a; });
  t.Define(
      name("s_cmov_b"), [](Wave& w, T old, T a) { return w.scc ? a : old; },
      Form::kUpdate);
  t.Define(name("s_cselect_b"),
           [](Wave& w, T a, T b) { return w.scc ? a : b; });
  t.Define(name("s_not_b"), [](Wave& w, T a) { return Tested<T>(w, ~a); });
  t.Define(name("s_lshl_b"),
           [](Wave& w, T a, U32 n) { return Tested<T>(w, a << n % kBits); });
  t.Define(name("s_lshr_b"),
           [](Wave& w, T a, U32 n) { return Tested<T>(w, a >> n % kBits); });
  t.Define(name("s_ashr_i"), [](Wave& w, Signed a, U32 n) {
    return Tested<T>(w, a >> n % kBits);
  });
  t.Define(name("s_bfm_b"), [](Wave&, U32 width, U32 offset) {
    return FieldMask<T>(width, offset);
  });
  t.Define(name("s_bfe_u"), [](Wave& w, T a, U32 field) {
    return Tested(w, ExtractField(a, field % kBits, field >> 16 & 0x7f));
  });
  t.Define(name("s_bfe_i"), [](Wave& w, Signed a, U32 field) {
    return Tested(w, ExtractField(a, field % kBits, field >> 16 & 0x7f));
  });
  t.Define(name("s_brev_b"), [](Wave&, T a) -> T {
    return __builtin_bitreverse64(a) >> (64 - kBits);
  });
  t.Define(name("s_bcnt0_i32_b"),
           [](Wave& w, T a) { return Tested(w, std::popcount<T>(~a)); });
  t.Define(name("s_bcnt1_i32_b"),
           [](Wave& w, T a) { return Tested(w, std::popcount(a)); });
  t.Define(name("s_ff0_i32_b"),
           [](Wave&, T a) { return FirstOneFromLow<T>(~a); });
  t.Define(name("s_ff1_i32_b"), [](Wave&, T a) { return FirstOneFromLow(a); });
  t.Define(name("s_flbit_i32_b"),
           [](Wave&, T a) { return FirstOneFromHigh(a); });
  t.Define(
      name("s_bitset0_b"),
      [](Wave&, T old, U32 n) { return old & ~(T{1} << n % kBits); },
      Form::kUpdate);
  t.Define(
      name("s_bitset1_b"),
      [](Wave&, T old, U32 n) { return old | T{1} << n % kBits; },
      Form::kUpdate);
  t.Define(name("s_bitcmp0_b"),
           [](Wave&, T a, U32 n) { return (a >> n % kBits & 1) == 0; });
  t.Define(name("s_bitcmp1_b"),
           [](Wave&, T a, U32 n) { return (a >> n % kBits & 1) != 0; });
}

template <typename Logic>
void DefineSaveExec(Table& t, std::string_view stem, Logic) {
  t.Define(absl::StrCat(stem, "_saveexec_b64"), [](Wave& w, U64 a) {
    const U64 saved = w.exec();
    w.SetPair(kExec, Tested(w, Logic()(a, saved)));
    return saved;
  });
  if (!stem.starts_with("s_andn")) return;
  t.Define(absl::StrCat(stem, "_wrexec_b64"), [](Wave& w, U64 a) {
    w.SetPair(kExec, Tested(w, Logic()(a, w.exec())));
    return w.exec();
  });
}

template <typename Logic>
void DefineLogic(Table& t, std::string_view stem, Logic logic) {
  t.Define(absl::StrCat(stem, "_b32"),
           [](Wave& w, U32 a, U32 b) { return Tested<U32>(w, Logic()(a, b)); });
  t.Define(absl::StrCat(stem, "_b64"),
           [](Wave& w, U64 a, U64 b) { return Tested(w, Logic()(a, b)); });
  DefineSaveExec(t, stem, logic);
}

template <typename Relation>
void DefineComparison(Table& t, std::string_view name) {
  const auto as_signed = [](Wave&, I32 a, I32 b) { return Relation()(a, b); };
  const auto as_unsigned = [](Wave&, U32 a, U32 b) { return Relation()(a, b); };
  t.Define(absl::StrCat("s_cmp_", name, "_i32"), as_signed);
  t.Define(absl::StrCat("s_cmp_", name, "_u32"), as_unsigned);
  t.Define(absl::StrCat("s_cmpk_", name, "_i32"), as_signed, Form::kImmediate);
  t.Define(absl::StrCat("s_cmpk_", name, "_u32"),
           [](Wave&, U32 a, U32 b) { return Relation()(a, b & 0xffff); });
}

const Table* BuildTable() {
  auto* table = new Table;
  Table& t = *table;
  DefineArithmetic(t);
  DefineMoves(t);
  DefineBitwise<U32>(t);
  DefineBitwise<U64>(t);
  DefineLogic(t, "s_and", [](U64 a, U64 b) { return a & b; });
  DefineLogic(t, "s_or", [](U64 a, U64 b) { return a | b; });
  DefineLogic(t, "s_xor", [](U64 a, U64 b) { return a ^ b; });
  DefineLogic(t, "s_andn2", [](U64 a, U64 b) { return a & ~b; });
  DefineLogic(t, "s_orn2", [](U64 a, U64 b) { return a | ~b; });
  DefineLogic(t, "s_nand", [](U64 a, U64 b) { return ~(a & b); });
  DefineLogic(t, "s_nor", [](U64 a, U64 b) { return ~(a | b); });
  DefineLogic(t, "s_xnor", [](U64 a, U64 b) { return ~(a ^ b); });
  DefineSaveExec(t, "s_andn1", [](U64 a, U64 b) { return ~a & b; });
  DefineSaveExec(t, "s_orn1", [](U64 a, U64 b) { return ~a | b; });
  DefineComparison<std::equal_to<>>(t, "eq");
  DefineComparison<std::not_equal_to<>>(t, "lg");
  DefineComparison<std::less<>>(t, "lt");
  DefineComparison<std::less_equal<>>(t, "le");
  DefineComparison<std::greater<>>(t, "gt");
  DefineComparison<std::greater_equal<>>(t, "ge");
  t.Define("s_cmp_eq_u64", [](Wave&, U64 a, U64 b) { return a == b; });
  t.Define("s_cmp_lg_u64", [](Wave&, U64 a, U64 b) { return a != b; });
  return table;
}

}  // namespace

bool DecodeScalarArithmetic(Assembly& assembly, Instruction& instruction) {
  static const Table* const table = BuildTable();
  const Operation* operation = table->Find(assembly.mnemonic());
  if (operation == nullptr) return false;
  const Form form = operation->form;

  instruction.execute = operation->execute;
  if (operation->has_destination) {
    instruction.destination = assembly.TakeRegister(Operand::Kind::kScalar);
  }
  size_t count = 0;
  if (form == Form::kUpdate || form == Form::kUpdateImmediate) {
    instruction.sources[count++] = instruction.destination;
  }
  for (; count < operation->sources.size(); ++count) {
    instruction.sources[count] =
        assembly.TakeOperand(operation->sources[count]);
  }
  if (form == Form::kImmediate || form == Form::kUpdateImmediate) {
    uint64_t& immediate = instruction.sources[count - 1].constant;
    immediate = I64{SignExtend(immediate, 16)};
  }
  return true;
}

}  // namespace omprr::sim::hsa
