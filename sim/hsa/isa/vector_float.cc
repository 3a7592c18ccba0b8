// The floating-point vector operations. They run in the wave's rounding mode,
// and the vector unit flushes subnormals around them where the mode says so.

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>

#include "sim/core/ieee.h"
#include "sim/hsa/isa/bits.h"
#include "sim/hsa/isa/float_steps.h"
#include "sim/hsa/isa/vector_operation.h"

namespace omprr::sim::hsa {
namespace {

using U32 = uint32_t;
using I32 = int32_t;
using ieee::FlushSubnormal;
using enum VectorOperation::Trait;

// In and Out let one definition serve halves too.
template <typename T>
T In(T x) {
  return x;
}
long double In(Half x) { return x.ToExact(); }

template <typename T>
T Out(decltype(In(T())) x) {
  if constexpr (std::is_same_v<T, Half>) {
    return Half::Round(x);
  } else {
    return x;
  }
}

bool IsQuiet(Half x) { return (x.bits >> 9 & 1) != 0; }
bool IsQuiet(float x) { return (std::bit_cast<U32>(x) >> 22 & 1) != 0; }
bool IsQuiet(double x) { return (std::bit_cast<uint64_t>(x) >> 51 & 1) != 0; }

// IEEE 754-2008's minNum and maxNum, with -0 below +0.
template <bool kMaximum, typename T>
T Extreme(T a, T b) {
  const auto x = In(a);
  const auto y = In(b);
  if (std::isnan(x) && !IsQuiet(a)) return Out<T>(x + x);
  if (std::isnan(y)) return IsQuiet(b) ? a : Out<T>(y + y);
  if (std::isnan(x)) return b;
  const bool less = x < y || (x == y && std::signbit(x));
  return less == kMaximum ? b : a;
}

template <typename T>
T Min(T a, T b) {
  return Extreme<false>(a, b);
}

template <typename T>
T Max(T a, T b) {
  return Extreme<true>(a, b);
}

template <typename T>
T Median(T a, T b, T c) {
  if (std::isnan(In(a)) || std::isnan(In(b)) || std::isnan(In(c))) {
    return Min(Min(a, b), c);
  }
  return Max(Min(a, b), Min(Max(a, b), c));
}

template <typename T>
T Fma(T a, T b, T c) {
  return std::fma(a, b, c);
}
Half Fma(Half a, Half b, Half c) { return Half::Round(In(a) * In(b) + In(c)); }

Half FlushSubnormal(Half x) {
  if ((x.bits & 0x7c00) == 0) x.bits &= 0x8000;
  return x;
}

// The unfused multiply-add has no subnormals, whatever the mode.
template <typename T>
T Mad(T a, T b, T c) {
  const T product = Out<T>(In(FlushSubnormal(a)) * In(FlushSubnormal(b)));
  return FlushSubnormal(
      Out<T>(In(FlushSubnormal(product)) + In(FlushSubnormal(c))));
}

// Never 1, even where the exact fraction rounds to it.
template <typename T>
T Fraction(T a) {
  const T fraction = Out<T>(In(a) - std::floor(In(a)));
  if (In(fraction) != 1) return fraction;
  if constexpr (std::is_same_v<T, Half>) {
    return Half{0x3bff};
  } else {
    return 1 - std::numeric_limits<T>::epsilon() / 2;
  }
}

template <typename T>
I32 ExponentOf(T a) {
  int exponent = 0;
  if (std::isfinite(In(a))) std::frexp(In(a), &exponent);
  return exponent;
}

float RoundToEven(float x) { return __builtin_roundevenf(x); }
double RoundToEven(double x) { return __builtin_roundeven(x); }
long double RoundToEven(long double x) { return __builtin_roundevenl(x); }

template <typename Integer>
Integer Truncate(double x) {
  using Limits = std::numeric_limits<Integer>;
  if (std::isnan(x)) return 0;
  return static_cast<Integer>(
      std::clamp<double>(x, Limits::min(), Limits::max()));
}

// The operations that f16, f32 and f64 all have.
template <typename T>
void DefineForType(VectorTable& t, std::string_view suffix) {
  constexpr bool kIsHalf = std::is_same_v<T, Half>;
  using Exponent = std::conditional_t<kIsHalf, int16_t, I32>;
  t.SetInfix(suffix);
  t.Define("v_add_#", [](T a, T b) { return Out<T>(In(a) + In(b)); });
  t.Define("v_mul_#", [](T a, T b) { return Out<T>(In(a) * In(b)); });
  const auto fma = [](T a, T b, T c) { return Fma(a, b, c); };
  t.Define("v_fma_#", fma, kIsHalf ? kKeepsOtherHalf : 0);
  t.Define("v_fmac_#", fma, kAccumulates);
  if constexpr (std::is_same_v<T, float>) {
    t.Define("v_fmaak_#", fma);
    t.Define("v_fmamk_#", fma);
  }
  t.Define("v_min_#", [](T a, T b) { return Min(a, b); });
  t.Define("v_max_#", [](T a, T b) { return Max(a, b); });
  t.Define("v_trunc_#", [](T a) { return Out<T>(std::trunc(In(a))); });
  t.Define("v_ceil_#", [](T a) { return Out<T>(std::ceil(In(a))); });
  t.Define("v_floor_#", [](T a) { return Out<T>(std::floor(In(a))); });
  t.Define("v_rndne_#", [](T a) { return Out<T>(RoundToEven(In(a))); });
  t.Define("v_fract_#", [](T a) { return Fraction(a); });
  t.Define("v_ldexp_#", [](T a, Exponent n) {
    // Any larger power gives the same, and this one fits a long double.
    return Out<T>(std::ldexp(In(a), std::clamp<I32>(n, -4096, 4096)));
  });
  t.Define("v_frexp_mant_#", [](T a) {
    int exponent = 0;
    return Out<T>(std::frexp(In(a), &exponent));
  });
  t.Define(kIsHalf ? "v_frexp_exp_i16_#" : "v_frexp_exp_i32_#",
           [](T a) -> Exponent { return ExponentOf(a); });
}

// The operations of f16 and f32 only.
template <typename T>
void DefineForShortType(VectorTable& t, std::string_view suffix) {
  const unsigned keep = std::is_same_v<T, Half> ? kKeepsOtherHalf : 0;
  t.SetInfix(suffix);
  t.Define("v_sub_#", [](T a, T b) { return Out<T>(In(a) - In(b)); });
  t.Define("v_subrev_#", [](T a, T b) { return Out<T>(In(b) - In(a)); });
  const auto mad = [](T a, T b, T c) { return Mad(a, b, c); };
  for (const char* name : {"v_mad_#", "v_madak_#", "v_madmk_#"}) {
    t.Define(name, mad, keep);
  }
  t.Define("v_mac_#", mad, keep | kAccumulates);
  t.Define("v_min3_#", [](T a, T b, T c) { return Min(Min(a, b), c); }, keep);
  t.Define("v_max3_#", [](T a, T b, T c) { return Max(Max(a, b), c); }, keep);
  t.Define("v_med3_#", [](T a, T b, T c) { return Median(a, b, c); }, keep);
}

template <typename T>
void DefineDivision(VectorTable& t, std::string_view suffix) {
  t.SetInfix(suffix);
  t.Define("v_div_scale_#",
           [](T a, T b, T c) { return ScaleForDivision(a, b, c); });
  t.Define(
      "v_div_fmas_#",
      [](T a, T b, T c, bool scaled) { return FmaAndUnscale(a, b, c, scaled); },
      kReadsVcc | kKeepsSubnormalInputs);
  t.Define("v_div_fixup_#",
           [](T a, T b, T c) { return FixUpQuotient(a, b, c); });
}

template <int kByte>
void DefineByteConversion(VectorTable& t) {
  t.SetInfix(std::to_string(kByte));
  t.Define("v_cvt_f32_ubyte#",
           [](U32 a) { return static_cast<float>(a >> 8 * kByte & 0xff); });
}

U32 Pack(Half low, Half high) { return low.bits | U32{high.bits} << 16; }

void DefineConversions(VectorTable& t) {
  t.Define("v_cvt_f32_i32", [](I32 a) { return static_cast<float>(a); });
  t.Define("v_cvt_f32_u32",
           [](U32 a) { return static_cast<float>(static_cast<double>(a)); });
  t.Define("v_cvt_f64_i32", [](I32 a) { return static_cast<double>(a); });
  t.Define("v_cvt_f64_u32", [](U32 a) { return static_cast<double>(a); });
  t.Define("v_cvt_f16_i16", [](int16_t a) { return Half::Round(a); });
  t.Define("v_cvt_f16_u16", [](uint16_t a) { return Half::Round(a); });
  t.Define("v_cvt_i32_f32", [](float a) { return Truncate<I32>(a); });
  t.Define("v_cvt_u32_f32", [](float a) { return Truncate<U32>(a); });
  t.Define("v_cvt_i32_f64", [](double a) { return Truncate<I32>(a); });
  t.Define("v_cvt_u32_f64", [](double a) { return Truncate<U32>(a); });
  t.Define("v_cvt_i16_f16",
           [](Half a) { return Truncate<int16_t>(a.ToFloat()); });
  t.Define("v_cvt_u16_f16",
           [](Half a) { return Truncate<uint16_t>(a.ToFloat()); });
  t.Define("v_cvt_flr_i32_f32",
           [](float a) { return Truncate<I32>(std::floor(a)); });
  t.Define("v_cvt_rpi_i32_f32",
           [](float a) { return Truncate<I32>(std::floor(a + 0.5)); });
  t.Define("v_cvt_f32_f64", [](double a) { return static_cast<float>(a); });
  t.Define("v_cvt_f64_f32", [](float a) { return static_cast<double>(a); });
  t.Define("v_cvt_f16_f32", [](float a) { return Half::Round(a); });
  t.Define("v_cvt_f32_f16", [](Half a) {
    const float wide = a.ToFloat();
    return std::isnan(wide) ? wide + wide : wide;
  });
  t.Define("v_cvt_off_f32_i4",
           [](U32 a) { return static_cast<float>(SignExtend(a, 4)) / 16; });
  DefineByteConversion<0>(t);
  DefineByteConversion<1>(t);
  DefineByteConversion<2>(t);
  DefineByteConversion<3>(t);
  t.Define("v_pack_b32_f16", [](Half a, Half b) { return Pack(a, b); });
  t.Define("v_cvt_pkrtz_f16_f32", [](float a, float b) {
    return Pack(Half::RoundTowardZero(a), Half::RoundTowardZero(b));
  });
}

}  // namespace

void DefineFloatOperations(VectorTable& t) {
  DefineForType<Half>(t, "f16");
  DefineForType<float>(t, "f32");
  DefineForType<double>(t, "f64");
  DefineForShortType<Half>(t, "f16");
  DefineForShortType<float>(t, "f32");
  DefineDivision<float>(t, "f32");
  DefineDivision<double>(t, "f64");
  DefineConversions(t);

  const auto fix_up = [](Half a, Half b, Half c) {
    return Half::Round(FixUpQuotient(a.ToFloat(), b.ToFloat(), c.ToFloat()));
  };
  t.Define("v_div_fixup_f16", fix_up, kKeepsOtherHalf);
  t.Define("v_div_fixup_legacy_f16", fix_up);
  t.Define("v_fma_legacy_f16",
           [](Half a, Half b, Half c) { return Fma(a, b, c); });
  t.Define("v_mad_legacy_f16",
           [](Half a, Half b, Half c) { return Mad(a, b, c); });
  t.Define("v_mul_legacy_f32",
           [](float a, float b) { return a == 0 || b == 0 ? 0.0f : a * b; });
  t.Define("v_trig_preop_f64", [](double a, U32 segment) {
    return SegmentOfTwoOverPi(a, segment);
  });

  t.Define("v_fma_mix_f32",
           [](float a, float b, float c) { return Fma(a, b, c); });
  for (const char* name : {"v_fma_mixlo_f16", "v_fma_mixhi_f16"}) {
    t.Define(
        name,
        [](float a, float b, float c) { return Half::Round(Fma(a, b, c)); },
        kKeepsOtherHalf);
  }
}

}  // namespace omprr::sim::hsa
