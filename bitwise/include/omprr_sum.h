// A sum of doubles whose bits depend on no order, geometry or device.
//
//   omprr_sum s = {0};
//   #pragma omp target teams distribute parallel for reduction(omprr_add : s)
//   for (int i = 0; i < n; ++i) omprr_sum_add(&s, x[i]);
//   double total = omprr_sum_value(&s);
//
// A term is cut into digits of 20 bits, at fixed places. The sum keeps the
// exact totals of the six places from the highest that any term has reached,
// which is at least 100 bits below the largest term.

#ifndef OMPRR_SUM_H_
#define OMPRR_SUM_H_

// NOLINTBEGIN(modernize-*): this is C too.
#include <stdint.h>

enum {
  OMPRR_SUM_PLACES_ = 6,
  OMPRR_SUM_DIGIT_BITS_ = 20,
  OMPRR_SUM_PLACE_BITS_ = 7,
  OMPRR_SUM_PLACE_MASK_ = (1 << OMPRR_SUM_PLACE_BITS_) - 1,
  // The words after the places.
  OMPRR_SUM_TERMS_ = OMPRR_SUM_PLACES_,
  OMPRR_SUM_NON_FINITE_,
  OMPRR_SUM_WORDS_
};

// Place p, from 1, is in word p % 6: its total, and then p in the low bits. A
// higher place takes over a word from a lower one. So each word ends the same
// whatever the order, and needs no lock.
typedef struct omprr_sum {
  uint64_t words[OMPRR_SUM_WORDS_];
} omprr_sum;

#ifdef _OPENMP
#pragma omp declare target
#endif

static inline void omprr_sum_clear_(omprr_sum* sum) {
  for (int i = 0; i < OMPRR_SUM_WORDS_; ++i) sum->words[i] = 0;
}

static inline uint64_t omprr_sum_join_(uint64_t a, uint64_t b) {
  const uint64_t place_a = a & OMPRR_SUM_PLACE_MASK_;
  const uint64_t place_b = b & OMPRR_SUM_PLACE_MASK_;
  if (place_a == place_b) return a + b - place_b;
  return place_a > place_b ? a : b;
}

static inline void omprr_sum_put_(uint64_t* word, uint64_t part, int atomic) {
  if (!atomic) {
    *word = omprr_sum_join_(*word, part);
    return;
  }
  uint64_t seen = __atomic_load_n(word, __ATOMIC_RELAXED);
  while (!__atomic_compare_exchange_n(word, &seen, omprr_sum_join_(seen, part),
                                      0, __ATOMIC_RELAXED, __ATOMIC_RELAXED)) {
  }
}

static inline void omprr_sum_add_(omprr_sum* sum, double term, int atomic) {
  uint64_t bits;
  __builtin_memcpy(&bits, &term, sizeof(bits));
  const int negative = (int)(bits >> 63);
  const unsigned exponent = (unsigned)(bits >> 52) & 0x7ff;
  uint64_t rest = bits & (((uint64_t)1 << 52) - 1);
  if (exponent == 0x7ff) {
    // A bit for each infinity. Both together make a NaN.
    const uint64_t signs = rest != 0 ? 3 : negative ? 2 : 1;
    uint64_t* word = &sum->words[OMPRR_SUM_NON_FINITE_];
    if (atomic) {
      __atomic_fetch_or(word, signs, __ATOMIC_RELAXED);
    } else {
      *word |= signs;
    }
    return;
  }
  if (atomic) {
    __atomic_fetch_add(&sum->words[OMPRR_SUM_TERMS_], 1, __ATOMIC_RELAXED);
  } else {
    ++sum->words[OMPRR_SUM_TERMS_];
  }

  // The term is rest * 2^(lowest - 1074).
  const unsigned lowest = exponent == 0 ? 0 : exponent - 1;
  if (exponent != 0) rest |= (uint64_t)1 << 52;
  unsigned place = lowest / OMPRR_SUM_DIGIT_BITS_ + 1;
  unsigned shift = lowest % OMPRR_SUM_DIGIT_BITS_;
  for (int i = 0; i < 4; ++i) {
    const uint64_t digit = rest << shift & ((1 << OMPRR_SUM_DIGIT_BITS_) - 1);
    if (digit != 0) {
      omprr_sum_put_(
          &sum->words[place % OMPRR_SUM_PLACES_],
          (negative ? 0 - digit : digit) << OMPRR_SUM_PLACE_BITS_ | place,
          atomic);
    }
    rest >>= OMPRR_SUM_DIGIT_BITS_ - shift;
    shift = 0;
    ++place;
  }
}

static inline void omprr_sum_add(omprr_sum* sum, double term) {
  omprr_sum_add_(sum, term, 0);
}

// For a sum that threads share. Read it only once they have all finished.
static inline void omprr_sum_atomic_add(omprr_sum* sum, double term) {
  omprr_sum_add_(sum, term, 1);
}

// Adds all the terms of `other`, such as another rank's.
static inline void omprr_sum_merge(omprr_sum* sum, const omprr_sum* other) {
  for (int i = 0; i < OMPRR_SUM_PLACES_; ++i)
    sum->words[i] = omprr_sum_join_(sum->words[i], other->words[i]);
  sum->words[OMPRR_SUM_TERMS_] += other->words[OMPRR_SUM_TERMS_];
  sum->words[OMPRR_SUM_NON_FINITE_] |= other->words[OMPRR_SUM_NON_FINITE_];
}

static inline double omprr_sum_from_bits_(uint64_t bits) {
  double value;
  __builtin_memcpy(&value, &bits, sizeof(value));
  return value;
}

// Leaves each digit within its 20 bits, and returns what is carried out.
static inline int64_t omprr_sum_carry_(int64_t* digits, int count, int sign) {
  int64_t carry = 0;
  for (int i = 0; i < count; ++i) {
    carry += sign * digits[i];
    digits[i] = carry & ((1 << OMPRR_SUM_DIGIT_BITS_) - 1);
    carry >>= OMPRR_SUM_DIGIT_BITS_;
  }
  return carry;
}

// Rounded once, to nearest. It is a NaN after more than 2^36 terms, for which a
// place's total may have no room.
static inline double omprr_sum_value(const omprr_sum* sum) {
  const uint64_t signs = sum->words[OMPRR_SUM_NON_FINITE_];
  if (signs == 3 || sum->words[OMPRR_SUM_TERMS_] > (uint64_t)1 << 36)
    return omprr_sum_from_bits_((uint64_t)0x7ff8 << 48);
  if (signs != 0)
    return omprr_sum_from_bits_((uint64_t)(signs == 1 ? 0x7ff : 0xfff) << 52);

  int first = 1;
  for (int i = 0; i < OMPRR_SUM_PLACES_; ++i) {
    const int place = (int)(sum->words[i] & OMPRR_SUM_PLACE_MASK_);
    if (place >= first + OMPRR_SUM_PLACES_)
      first = place - OMPRR_SUM_PLACES_ + 1;
  }
  enum { kDigits = OMPRR_SUM_PLACES_ + 3 };
  int64_t digits[kDigits];
  for (int i = 0; i < kDigits; ++i) {
    const uint64_t word = sum->words[(first + i) % OMPRR_SUM_PLACES_];
    digits[i] = (int)(word & OMPRR_SUM_PLACE_MASK_) == first + i
                    ? (int64_t)word >> OMPRR_SUM_PLACE_BITS_
                    : 0;
  }
  const int negative = omprr_sum_carry_(digits, kDigits, 1) < 0;
  if (negative) omprr_sum_carry_(digits, kDigits, -1);

  // The leading 63 bits. The last stands for all that follow, so that they
  // round as the whole would.
  int64_t leading = 0;
  int exponent = 0;
  for (int at = (int)kDigits * OMPRR_SUM_DIGIT_BITS_ - 1; at >= 0; --at) {
    if (leading >> 62 == 0) {
      leading *= 2;
      exponent = at + (first - 1) * OMPRR_SUM_DIGIT_BITS_ - 1074;
    }
    leading |=
        digits[at / OMPRR_SUM_DIGIT_BITS_] >> at % OMPRR_SUM_DIGIT_BITS_ & 1;
  }
  // One power of two could not reach either end of the range.
  const int half = exponent / 2;
  return (double)(negative ? -leading : leading) *
         omprr_sum_from_bits_((uint64_t)(half + 1023) << 52) *
         omprr_sum_from_bits_((uint64_t)(exponent - half + 1023) << 52);
}

#ifdef _OPENMP
#pragma omp end declare target
#pragma omp declare reduction(omprr_add          \
:omprr_sum : omprr_sum_merge(&omp_out, &omp_in)) \
    initializer(omprr_sum_clear_(&omp_priv))
#endif
// NOLINTEND(modernize-*)

#endif  // OMPRR_SUM_H_
