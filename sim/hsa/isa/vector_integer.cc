// The integer and bitwise vector operations.

#include <algorithm>
#include <bit>
#include <limits>
#include <string>

#include "sim/hsa/isa/bits.h"
#include "sim/hsa/isa/vector_operation.h"

namespace omprr::sim::hsa {
namespace {

using U16 = uint16_t;
using I16 = int16_t;
using U32 = uint32_t;
using I32 = int32_t;
using U64 = uint64_t;
using I64 = int64_t;
using enum VectorOperation::Trait;

template <typename T>
T Saturate(I64 exact) {
  return std::clamp<I64>(exact, std::numeric_limits<T>::min(),
                         std::numeric_limits<T>::max());
}

template <typename Result, typename Exact, typename... Sources>
void DefineBothForms(VectorTable& t, std::string_view name,
                     I64 (Exact::*)(Sources...) const, unsigned traits) {
  t.Define(
      name,
      [](Sources... sources) {
        return static_cast<Result>(Exact()(sources...));
      },
      traits);
  t.Define(
      std::string(name).append(VectorTable::kSaturating),
      [](Sources... sources) { return Saturate<Result>(Exact()(sources...)); },
      traits);
}

// The lambda gives the exact result, which then wraps or saturates.
template <typename Result, typename Exact>
void DefineSaturable(VectorTable& t, std::string_view name, Exact,
                     unsigned traits = 0) {
  DefineBothForms<Result>(t, name, &Exact::operator(), traits);
}

I64 Unsigned24(U32 value) { return value & 0xffffff; }
I64 Signed24(U32 value) { return SignExtend(value, 24); }

Flagged<U32> AddWithCarry(U32 a, U32 b, bool carry) {
  const U32 sum = a + b + carry;
  return {sum, carry ? sum <= a : sum < a};
}

Flagged<U32> SubtractWithBorrow(U32 a, U32 b, bool borrow) {
  return {a - b - borrow, borrow ? a <= b : a < b};
}

U32 PermuteBytes(U32 high, U32 low, U32 selectors) {
  const U64 bytes = U64{high} << 32 | low;
  U32 result = 0;
  for (int shift = 0; shift < 32; shift += 8) {
    const U32 selector = selectors >> shift & 0xff;
    U32 byte = selector == 12 ? 0 : 0xff;
    if (selector < 8) {
      byte = bytes >> 8 * selector & 0xff;
    } else if (selector < 12) {  // The sign of one of the four halves.
      byte = (bytes >> (16 * (selector - 8) + 15) & 1) * 0xff;
    }
    result |= byte << shift;
  }
  return result;
}

template <typename T>
I64 DotProduct(T a, T b, int bits) {
  I64 sum = 0;
  for (int shift = 0; shift < 32; shift += bits) {
    sum += I64{ExtractField(a, shift, bits)} * ExtractField(b, shift, bits);
  }
  return sum;
}

I64 SumOfDifferences(U32 a, U32 b, int bits) {
  I64 sum = 0;
  for (int shift = 0; shift < 32; shift += bits) {
    sum += std::abs(I64{ExtractField(a, shift, bits)} -
                    ExtractField(b, shift, bits));
  }
  return sum;
}

// The operations that each of u16, i16, u32 and i32 has.
template <typename T>
void DefineForType(VectorTable& t, std::string_view suffix) {
  // The 16-bit forms that exist only as VOP3 write half a register.
  const unsigned vop3 = sizeof(T) == 2 ? kKeepsOtherHalf : 0;
  const unsigned add = std::is_signed_v<T> ? vop3 : 0;
  t.SetInfix(suffix);
  DefineSaturable<T>(t, "v_add_#", [](T a, T b) { return I64{a} + b; }, add);
  DefineSaturable<T>(t, "v_sub_#", [](T a, T b) { return I64{a} - b; }, add);
  t.Define("v_min_#", [](T a, T b) { return std::min(a, b); });
  t.Define("v_max_#", [](T a, T b) { return std::max(a, b); });
  t.Define(
      "v_min3_#", [](T a, T b, T c) { return std::min(std::min(a, b), c); },
      vop3);
  t.Define(
      "v_max3_#", [](T a, T b, T c) { return std::max(std::max(a, b), c); },
      vop3);
  t.Define(
      "v_med3_#",
      [](T a, T b, T c) {
        return std::max(std::min(a, b), std::min(std::max(a, b), c));
      },
      vop3);
  if constexpr (std::is_unsigned_v<T>) {
    DefineSaturable<T>(t, "v_subrev_#", [](T a, T b) { return I64{b} - a; });
  }
  if constexpr (sizeof(T) == 2) {
    const auto mad = [](T a, T b, T c) { return I64{a} * b + c; };
    DefineSaturable<T>(t, "v_mad_#", mad, vop3);
    DefineSaturable<T>(t, "v_mad_legacy_#", mad);
  }
}

void DefineCarries(VectorTable& t) {
  t.Define("v_add_co_u32",
           [](U32 a, U32 b) { return AddWithCarry(a, b, false); });
  t.Define("v_addc_co_u32",
           [](U32 a, U32 b, bool c) { return AddWithCarry(a, b, c); });
  t.Define("v_sub_co_u32",
           [](U32 a, U32 b) { return SubtractWithBorrow(a, b, false); });
  t.Define("v_subb_co_u32",
           [](U32 a, U32 b, bool c) { return SubtractWithBorrow(a, b, c); });
  t.Define("v_subrev_co_u32",
           [](U32 a, U32 b) { return SubtractWithBorrow(b, a, false); });
  t.Define("v_subbrev_co_u32",
           [](U32 a, U32 b, bool c) { return SubtractWithBorrow(b, a, c); });
  t.Define("v_add_co_u32 clamp", [](U32 a, U32 b) {
    return Flagged<U32>{Saturate<U32>(I64{a} + b), a + b < a};
  });
  t.Define("v_sub_co_u32 clamp", [](U32 a, U32 b) {
    return Flagged<U32>{Saturate<U32>(I64{a} - b), a < b};
  });
  t.Define("v_mad_u64_u32", [](U32 a, U32 b, U64 c) {
    const U64 sum = U64{a} * b + c;
    return Flagged<U64>{sum, sum < c};
  });
  t.Define("v_mad_i64_i32", [](I32 a, I32 b, I64 c) {
    const __int128 sum = __int128{a} * b + c;
    return Flagged<U64>{static_cast<U64>(sum), sum < 0};  // Bit 64.
  });
}

void DefineProducts(VectorTable& t) {
  t.Define("v_mul_lo_u16", [](U16 a, U16 b) -> U16 { return U32{a} * b; });
  t.Define("v_mul_lo_u32", [](U32 a, U32 b) { return a * b; });
  t.Define("v_mul_hi_u32",
           [](U32 a, U32 b) -> U32 { return U64{a} * b >> 32; });
  t.Define("v_mul_hi_i32",
           [](I32 a, I32 b) -> I32 { return I64{a} * b >> 32; });
  DefineSaturable<U32>(t, "v_mul_u32_u24", [](U32 a, U32 b) {
    return Unsigned24(a) * Unsigned24(b);
  });
  DefineSaturable<I32>(t, "v_mul_i32_i24",
                       [](U32 a, U32 b) { return Signed24(a) * Signed24(b); });
  t.Define("v_mul_hi_u32_u24", [](U32 a, U32 b) -> U32 {
    return Unsigned24(a) * Unsigned24(b) >> 32;
  });
  t.Define("v_mul_hi_i32_i24",
           [](U32 a, U32 b) -> I32 { return Signed24(a) * Signed24(b) >> 32; });
  DefineSaturable<U32>(t, "v_mad_u32_u24", [](U32 a, U32 b, U32 c) {
    return Unsigned24(a) * Unsigned24(b) + c;
  });
  DefineSaturable<I32>(t, "v_mad_i32_i24", [](U32 a, U32 b, I32 c) {
    return Signed24(a) * Signed24(b) + c;
  });
  DefineSaturable<U32>(t, "v_mad_u32_u16",
                       [](U16 a, U16 b, U32 c) { return I64{a} * b + c; });
  DefineSaturable<I32>(t, "v_mad_i32_i16",
                       [](I16 a, I16 b, I32 c) { return I64{a} * b + c; });
}

template <int kBits>
void DefineDotProducts(VectorTable& t) {
  const std::string count = std::to_string(32 / kBits);
  t.SetInfix(std::to_string(kBits));
  const auto signed_dot = [](I32 a, I32 b, I32 c) {
    return DotProduct(a, b, kBits) + c;
  };
  DefineSaturable<I32>(t, "v_dot" + count + "_i32_i#", signed_dot);
  DefineSaturable<I32>(t, "v_dot" + count + "c_i32_i#", signed_dot,
                       kAccumulates);
  DefineSaturable<U32>(t, "v_dot" + count + "_u32_u#", [](U32 a, U32 b, U32 c) {
    return DotProduct(a, b, kBits) + c;
  });
}

void DefineShifts(VectorTable& t) {
  t.Define("v_lshlrev_b16", [](U16 n, U16 a) -> U16 { return a << n % 16; });
  t.Define("v_lshrrev_b16", [](U16 n, U16 a) -> U16 { return a >> n % 16; });
  t.Define("v_ashrrev_i16", [](U16 n, I16 a) -> I16 { return a >> n % 16; });
  t.Define("v_lshlrev_b32", [](U32 n, U32 a) { return a << n % 32; });
  t.Define("v_lshrrev_b32", [](U32 n, U32 a) { return a >> n % 32; });
  t.Define("v_ashrrev_i32", [](U32 n, I32 a) { return a >> n % 32; });
  t.Define("v_lshlrev_b64", [](U32 n, U64 a) { return a << n % 64; });
  t.Define("v_lshrrev_b64", [](U32 n, U64 a) { return a >> n % 64; });
  t.Define("v_ashrrev_i64", [](U32 n, I64 a) { return a >> n % 64; });
  t.Define("v_lshl_add_u32",
           [](U32 a, U32 n, U32 c) { return (a << n % 32) + c; });
  t.Define("v_lshl_add_u64",
           [](U64 a, U32 n, U64 c) { return (a << n % 8) + c; });
  t.Define("v_add_lshl_u32",
           [](U32 a, U32 b, U32 n) { return (a + b) << n % 32; });
  t.Define("v_lshl_or_b32",
           [](U32 a, U32 n, U32 c) { return a << n % 32 | c; });
  t.Define("v_alignbit_b32", [](U32 high, U32 low, U32 n) -> U32 {
    return (U64{high} << 32 | low) >> n % 32;
  });
  t.Define("v_alignbyte_b32", [](U32 high, U32 low, U32 n) -> U32 {
    return (U64{high} << 32 | low) >> 8 * (n % 4);
  });
}

void DefineBitwise(VectorTable& t) {
  for (const char* name : {"v_mov_b32", "v_accvgpr_read_b32",
                           "v_accvgpr_write_b32", "v_accvgpr_mov_b32"}) {
    t.Define(name, [](U32 a) { return a; });
  }
  t.Define("v_mov_b64", [](U64 a) { return a; });
  t.Define("v_cndmask_b32", [](U32 a, U32 b, bool c) { return c ? b : a; });
  t.Define("v_not_b32", [](U32 a) { return ~a; });
  t.Define("v_and_b32", [](U32 a, U32 b) { return a & b; });
  t.Define("v_or_b32", [](U32 a, U32 b) { return a | b; });
  t.Define("v_xor_b32", [](U32 a, U32 b) { return a ^ b; });
  t.Define("v_xnor_b32", [](U32 a, U32 b) { return ~(a ^ b); });
  t.Define("v_or3_b32", [](U32 a, U32 b, U32 c) { return a | b | c; });
  t.Define("v_and_or_b32", [](U32 a, U32 b, U32 c) { return (a & b) | c; });
  t.Define("v_add3_u32", [](U32 a, U32 b, U32 c) { return a + b + c; });
  t.Define("v_xad_u32", [](U32 a, U32 b, U32 c) { return (a ^ b) + c; });
  t.Define("v_bfi_b32",
           [](U32 mask, U32 a, U32 b) { return (mask & a) | (~mask & b); });
  t.Define("v_bfm_b32",
           [](U32 width, U32 offset) { return FieldMask<U32>(width, offset); });
  t.Define("v_bfe_u32", [](U32 a, U32 offset, U32 width) {
    return ExtractField(a, offset % 32, width % 32);
  });
  t.Define("v_bfe_i32", [](I32 a, U32 offset, U32 width) {
    return ExtractField(a, offset % 32, width % 32);
  });
  t.Define("v_bfrev_b32", [](U32 a) { return __builtin_bitreverse32(a); });
  t.Define("v_ffbl_b32", [](U32 a) { return FirstOneFromLow(a); });
  t.Define("v_ffbh_u32", [](U32 a) { return FirstOneFromHigh(a); });
  t.Define("v_ffbh_i32", [](I32 a) { return FirstUnlikeSign(a); });
  t.Define("v_bcnt_u32_b32", [](U32 a, U32 b) { return std::popcount(a) + b; });
  t.Define(
      "v_mbcnt_lo_u32_b32",
      [](U32 mask, U32 b, U32 lane) {
        return std::popcount(mask & ((U64{1} << lane) - 1)) + b;
      },
      kReadsLaneId);
  t.Define(
      "v_mbcnt_hi_u32_b32",
      [](U32 mask, U32 b, U32 lane) {
        return std::popcount(mask & ((U64{1} << lane) - 1) >> 32) + b;
      },
      kReadsLaneId);
  t.Define("v_perm_b32",
           [](U32 a, U32 b, U32 c) { return PermuteBytes(a, b, c); });
}

void DefinePixelOperations(VectorTable& t) {
  DefineSaturable<U32>(t, "v_sad_u8", [](U32 a, U32 b, U32 c) {
    return SumOfDifferences(a, b, 8) + c;
  });
  DefineSaturable<U32>(t, "v_sad_hi_u8", [](U32 a, U32 b, U32 c) {
    return (SumOfDifferences(a, b, 8) << 16) + c;
  });
  DefineSaturable<U32>(t, "v_sad_u16", [](U32 a, U32 b, U32 c) {
    return SumOfDifferences(a, b, 16) + c;
  });
  DefineSaturable<U32>(t, "v_sad_u32", [](U32 a, U32 b, U32 c) {
    return SumOfDifferences(a, b, 32) + c;
  });
  t.Define("v_cvt_pk_u16_u32", [](U32 a, U32 b) {
    return Saturate<U16>(a) | U32{Saturate<U16>(b)} << 16;
  });
  t.Define("v_cvt_pk_i16_i32", [](I32 a, I32 b) -> U32 {
    return (Saturate<I16>(a) & 0xffff) | Saturate<I16>(b) << 16;
  });
  t.Define("v_sat_pk_u8_i16", [](I32 a) -> U32 {
    return Saturate<uint8_t>(SignExtend(a, 16)) | Saturate<uint8_t>(a >> 16)
                                                      << 8;
  });
}

}  // namespace

void DefineIntegerOperations(VectorTable& table) {
  DefineForType<U16>(table, "u16");
  DefineForType<I16>(table, "i16");
  DefineForType<U32>(table, "u32");
  DefineForType<I32>(table, "i32");
  DefineCarries(table);
  DefineProducts(table);
  DefineDotProducts<4>(table);
  DefineDotProducts<8>(table);
  DefineDotProducts<16>(table);
  DefineShifts(table);
  DefineBitwise(table);
  DefinePixelOperations(table);
}

}  // namespace omprr::sim::hsa
