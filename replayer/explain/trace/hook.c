// What a traced kernel calls after an operation. omprr compiles it for the
// device at hand, and the plugin makes a copy for each kind of site.

#include "protocol.h"

#define INLINE static inline __attribute__((always_inline))

__attribute__((visibility("protected"),
               used)) struct TraceHeader* __omprr_trace;

enum { kMostProbes = 64 };

struct Site {
  uint64_t description;
  uint64_t operands[kTraceOperands];
  struct TraceRow* row;
};

INLINE unsigned field(const struct Site* site, int position, int bits) {
  return site->description >> position & ((1u << bits) - 1);
}

INLINE unsigned operation(const struct Site* site) {
  return field(site, kFieldOperation, 4);
}

INLINE unsigned result_type(const struct Site* site) {
  return field(site, kFieldResultType, 2);
}

INLINE unsigned operand_type(const struct Site* site, int index) {
  return field(site, kFieldOperandTypes + 2 * index, 2);
}

union Number {
  uint64_t wide_bits;
  uint32_t narrow_bits;
  double wide;
  float narrow;
};

INLINE double number(unsigned type, uint64_t bits) {
  return type == kTypeFloat ? (union Number){.narrow_bits = bits}.narrow
                            : (union Number){.wide_bits = bits}.wide;
}

INLINE uint64_t bits_of(unsigned type, double value) {
  return type == kTypeFloat ? (union Number){.narrow = value}.narrow_bits
                            : (union Number){.wide = value}.wide_bits;
}

INLINE double operand(const struct Site* site, int index) {
  return number(operand_type(site, index), site->operands[index]);
}

// A double holds the sum, product, quotient or root of floats closely enough
// that rounding it again gives the float's correctly rounded result.
INLINE double rounded(unsigned type, double value) {
  return type == kTypeFloat ? (float)value : value;
}

INLINE int is_number(unsigned type) {
  return type == kTypeFloat || type == kTypeDouble;
}

INLINE uint64_t mix(uint64_t state, uint64_t value) {
  state = (state ^ value) * 0x9e3779b97f4a7c15u;
  state = (state ^ state >> 32) * 0xd6e8feb86659fd93u;
  return state ^ state >> 32;
}

INLINE uint64_t hash_operands(const struct Site* site) {
  uint64_t hash = site->description >> kFieldName;
#pragma unroll
  for (int i = 0; i < kTraceOperands; ++i) {
    if (operand_type(site, i) != kTypeNone) hash = mix(hash, site->operands[i]);
  }
  return hash;
}

INLINE uint64_t load(const uint64_t* word) {
  return __atomic_load_n(word, __ATOMIC_RELAXED);
}

INLINE uint64_t add(uint64_t* word, uint64_t value) {
  return __atomic_fetch_add(word, value, __ATOMIC_RELAXED);
}

INLINE void raise_to(uint64_t* word, uint64_t value) {
  if (value > load(word)) __atomic_fetch_max(word, value, __ATOMIC_RELAXED);
}

// Returns what the word held, which is 0 if it now holds `value`.
INLINE uint64_t claim(uint64_t* word, uint64_t value) {
  uint64_t old = load(word);
  if (old == 0)
    __atomic_compare_exchange_n(word, &old, value, 0, __ATOMIC_RELAXED,
                                __ATOMIC_RELAXED);
  return old;
}

INLINE void keep_example(const struct Site* site, struct TraceExample* example,
                         uint64_t own, uint64_t other) {
  if (load(&example->order) != 0 ||
      claim(&example->order, add(&__omprr_trace->events, 1) + 1) != 0)
    return;
#pragma unroll
  for (int i = 0; i < kTraceOperands; ++i)
    example->operands[i] = site->operands[i];
  example->own = own;
  example->other = other;
}

INLINE struct TraceRow* rows(void) {
  return (struct TraceRow*)(__omprr_trace + 1);
}

INLINE unsigned stripe(void) {
#ifdef __x86_64__
  // Threads' stacks lie megabytes apart.
  return mix(0, (uintptr_t)__builtin_frame_address(0) >> 20) % kTraceStripes;
#else
  return 0;
#endif
}

INLINE double product(const struct Site* site) {
  return rounded(result_type(site), operand(site, 0) * operand(site, 1));
}

INLINE uint64_t strict_result(const struct Site* site, uint64_t own) {
  double value;
  switch (operation(site)) {
    case kOperationMultiplyAdd:
      value = product(site) + operand(site, 2);
      break;
    case kOperationDivide:
      value = operand(site, 0) / operand(site, 1);
      break;
    case kOperationSquareRoot:
      value = __builtin_sqrt(operand(site, 0));
      break;
    default:
      return own;
  }
  // IEEE leaves a NaN's bits open.
  const unsigned type = result_type(site);
  return __builtin_isnan(value) && __builtin_isnan(number(type, own))
             ? own
             : bits_of(type, value);
}

// A conversion within range gives the same result everywhere.
INLINE int needs_table(const struct Site* site) {
  const double x = operand(site, 0);
  const double half = 1ull << ((field(site, kFieldIntegerBits, 8) - 1) & 63);
  if (operation(site) == kOperationToSigned) return !(x >= -half && x < half);
  if (operation(site) == kOperationToUnsigned) return !(x > -1 && x < 2 * half);
  return 1;
}

INLINE uint64_t use_table(const struct Site* site, int leads, uint64_t result) {
  struct TraceHeader* header = __omprr_trace;
  struct TraceEntry* table =
      (struct TraceEntry*)(rows() + header->sites * kTraceStripes);
  const uint64_t key = hash_operands(site) | 1;
  for (int probe = 0; probe < kMostProbes; ++probe) {
    struct TraceEntry* entry =
        &table[((key >> 1) + probe) & (header->entries - 1)];
    const uint64_t found = leads ? claim(&entry->key, key) : entry->key;
    if (found == key) return leads ? result : entry->result;
    if (found != 0) continue;
    if (leads) entry->result = result;
    return result;
  }
  if (leads) header->table_overflowed = 1;
  return result;
}

INLINE int accumulates(const struct Site* site) {
  return field(site, kFieldAccumulator, 2) != 0 ||
         operation(site) == kOperationTerm;
}

// What the site adds to its running sum.
INLINE double term(const struct Site* site) {
  if (operation(site) == kOperationMultiplyAdd) return product(site);
  if (operation(site) == kOperationSubtract) return -operand(site, 1);
  return operand(site, field(site, kFieldAccumulator, 2) == 1);
}

INLINE uint64_t exact_sum(const struct Site* site) {
  const double rounder = number(kTypeDouble, site->row->rounder);
  double sum = term(site) + rounder - rounder;
  if (operation(site) != kOperationTerm)
    sum += operand(site, field(site, kFieldAccumulator, 2) - 1);
  return bits_of(result_type(site), sum);
}

// Rounds up or down a result that falls short of the exact one by `error`.
INLINE double round_other_way(const struct Site* site, double value,
                              double error) {
  const uint64_t rounding = __omprr_trace->rounding;
  const unsigned type = result_type(site);
  const uint64_t bits = bits_of(type, value);
  const int up = rounding == kRoundUp ||
                 (rounding != kRoundDown && (mix(rounding, bits) & 1) != 0);
  if (value == 0 || !__builtin_isfinite(value) || !(up ? error > 0 : error < 0))
    return value;
  return number(type, up == (value > 0) ? bits + 1 : bits - 1);
}

INLINE double perturbed_sum(const struct Site* site, double a, double b) {
  const double wide = a + b;
  const double sum = rounded(result_type(site), wide);
  const double from_b = wide - a;
  const double lost = (a - (wide - from_b)) + (b - from_b);
  return round_other_way(site, sum, (wide - sum) + lost);
}

INLINE double perturbed_product(const struct Site* site) {
  const double value = product(site);
  return round_other_way(
      site, value, __builtin_fma(operand(site, 0), operand(site, 1), -value));
}

INLINE double perturbed(const struct Site* site, double own) {
  const double a = operand(site, 0);
  const double b = operand(site, 1);
  switch (operation(site)) {
    case kOperationAdd:
      return perturbed_sum(site, a, b);
    case kOperationSubtract:
      return perturbed_sum(site, a, -b);
    case kOperationMultiply:
      return perturbed_product(site);
    case kOperationMultiplyAdd:
      return perturbed_sum(site, perturbed_product(site), operand(site, 2));
    case kOperationDivide:
      return round_other_way(site, own, __builtin_fma(-own, b, a) / b);
    case kOperationSquareRoot:
      return round_other_way(site, own, __builtin_fma(-own, own, a));
    case kOperationNarrow:
      return round_other_way(site, own, a - own);
    case kOperationTerm: {
      const double sum = number(result_type(site), site->operands[1]);
      return __builtin_isfinite(sum) ? perturbed_sum(site, sum, a) - sum : own;
    }
    case kOperationCall:
      // A library gives 0 and 1 exactly. Its other errors may go either way.
      if (own == 1 || own == -1) return own;
      const double up = round_other_way(site, own, 1);
      return up != own ? up : round_other_way(site, own, -1);
    default:
      return own;
  }
}

// A NaN from numbers, or an infinity from finite ones.
INLINE int makes_non_finite(const struct Site* site, double value) {
  if (__builtin_isfinite(value)) return 0;
#pragma unroll
  for (int i = 0; i < kTraceOperands; ++i) {
    const double x = operand(site, i);
    if (is_number(operand_type(site, i)) &&
        (__builtin_isnan(value) ? __builtin_isnan(x) : !__builtin_isfinite(x)))
      return 0;
  }
  return 1;
}

INLINE void add_to_sums(const struct Site* site, uint64_t result) {
  struct TraceRow* row = site->row;
  const uint64_t hash = hash_operands(site);
  if (add(&row->count, 1) == 0) keep_example(site, &row->first, result, result);
  if (operation(site) == kOperationCompare) {
    if (result != 0) add(&row->terms, 1);
    return;
  }
  add(&row->operands, hash);
  add(&row->results, mix(hash, result + 1));
  if (accumulates(site)) {
    const double value = term(site);
    if (value != 0) add(&row->terms, mix(1, bits_of(kTypeDouble, value)));
    raise_to(&row->largest, bits_of(kTypeDouble, __builtin_fabs(value)));
  } else if (result_type(site) == kTypeInteger) {
    raise_to(&row->largest, result);
  }
}

// Returns the result that the kernel goes on with.
__attribute__((always_inline)) uint64_t __omprr_hook(uint64_t description,
                                                     uint32_t index,
                                                     uint32_t mode, uint64_t a,
                                                     uint64_t b, uint64_t c,
                                                     uint64_t d, uint64_t own) {
  const struct Site site = {
      description, {a, b, c, d}, &rows()[index * kTraceStripes + stripe()]};
  const unsigned type = result_type(&site);
  uint64_t result = own;
  if (mode & kModeStrict) result = strict_result(&site, own);
  if ((mode & (kModeLead | kModeFollow)) && needs_table(&site))
    result = use_table(&site, mode & kModeLead, result);
  if (result != own) keep_example(&site, &site.row->deviation, own, result);
  if (mode & kModeSum) add_to_sums(&site, result);
  if (!is_number(type)) return result;

  if ((mode & kModeExactSum) && accumulates(&site)) result = exact_sum(&site);
  if (mode & kModePerturb)
    result = bits_of(type, perturbed(&site, number(type, result)));
  if ((mode & (kModeWatch | kModeRepair)) &&
      makes_non_finite(&site, number(type, result))) {
    keep_example(&site, &site.row->non_finite, result, result);
    if (mode & kModeRepair) result = bits_of(type, 1);
  }
  return result;
}
