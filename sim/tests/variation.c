// Runs compiled arithmetic with every approximate instruction varied. What is
// correctly rounded must stay, even where it starts from an estimate, and what
// is only an estimate must move. An argument gives the number of rounds.
#include <dlfcn.h>
#include <math.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { kCount = 1 << 15 };

typedef union {
  uint64_t u64;
  int64_t i64;
  uint32_t u32;
  int32_t i32;
  uint16_t u16;
  int16_t i16;
  double f64;
  float f32;
} Value;

#define DIVISION(type) \
  b.type == 0 || b.type + 1 == 0 ? 0 : a.type / b.type ^ a.type % b.type

// Each is whether it must move, its type and its expression.
#define EXPRESSIONS(X)                           \
  X(false, u64, DIVISION(u64))                   \
  X(false, i64, DIVISION(i64))                   \
  X(false, u32, DIVISION(u32))                   \
  X(false, i32, DIVISION(i32))                   \
  X(false, u16, DIVISION(u16))                   \
  X(false, i16, DIVISION(i16))                   \
  X(false, f32, a.f32 / b.f32)                   \
  X(false, f32, 1 / b.f32)                       \
  X(false, f32, __builtin_sqrtf(a.f32))          \
  X(false, f32, a.f32* b.f32 + b.f32)            \
  X(false, f64, a.f64 / b.f64)                   \
  X(false, f64, 1 / b.f64)                       \
  X(false, f64, sqrt(a.f64))                     \
  X(false, f64, (a.f64 * b.f64) * a.f64 - b.f64) \
  X(true, f32, exp2f(a.f32))                     \
  X(true, f32, expf(a.f32))

static Value left[kCount], right[kCount], usual[kCount], varied[kCount];

static void Evaluate(int expression, Value* out) {
#pragma omp target teams distribute parallel for map(to : left, right) \
    map(from : out[0 : kCount])
  for (int i = 0; i < kCount; ++i) {
    const Value a = left[i], b = right[i];
    Value result = {0};
    int index = 0;
#define EVALUATE(moves, type, value) \
  if (index++ == expression) result.type = (value);
    EXPRESSIONS(EVALUATE)
    out[i] = result;
  }
}

static uint64_t Random(void) {
  return (uint64_t)mrand48() << 32 ^ (uint32_t)mrand48();
}

// Refinement is hardest just beside a power of two, so many operands are there.
static Value RandomOperand(const char* type) {
  const int bits = atoi(type + 1);
  const int fraction_bits = bits == 64 ? 52 : 23;
  const uint64_t any = Random() >> (64 - bits);
  const uint64_t offset = Random() % 2 ? Random() % 33 - 16 : Random() % 3 - 1;
  if (type[0] != 'f') {
    const int shift = Random() % bits;
    return (Value){Random() % 2 ? any >> shift : (1ull << shift) + offset};
  }
  const uint64_t one = bits == 64 ? 0x3ffull << 52 : 0x7full << 23;
  const uint64_t near_one = one + ((Random() % 8 - 4) << fraction_bits);
  switch (Random() % 4) {
    case 0:
      return (Value){any};
    case 1:
      return (Value){(any >> fraction_bits << fraction_bits) + offset};
    case 2:
      return (Value){near_one + offset};
    default:
      return (Value){near_one + any % (1ull << fraction_bits)};
  }
}

static bool Check(int expression, bool must_move, const char* type,
                  const char* text) {
  for (int i = 0; i < kCount; ++i) {
    left[i] = RandomOperand(type);
    right[i] = RandomOperand(type);
  }
  Evaluate(expression, usual);
  void* driver = dlopen(DRIVER, RTLD_NOW | RTLD_NOLOAD);
  void (*vary)(const char*, bool) =
      dlsym(driver, "omprr_simulated_vary_arithmetic");
  const char* (*list)(void) =
      dlsym(driver, "omprr_simulated_approximate_instructions");
  if (strchr(list(), '+') != NULL) {
    printf("%s has a fusable pair at the default flags: %s\n", text, list());
    return false;
  }

  // A 16-bit division has a sequence of its own, which is listed.
  if (atoi(type + 1) >= 32 && strstr(list(), "v_rcp") != NULL) {
    printf("%s lists '%s'\n", text, list());
    return false;
  }

  int moved = 0;
  for (int away_from_zero = 0; away_from_zero < 2; ++away_from_zero) {
    vary("*", away_from_zero);
    Evaluate(expression, varied);
    for (int i = 0; i < kCount; ++i) {
      if (varied[i].u64 == usual[i].u64 || ++moved > 3 || must_move) continue;
      printf("%s of %#lx and %#lx: %#lx moved to %#lx\n", text, left[i].u64,
             right[i].u64, usual[i].u64, varied[i].u64);
    }
  }
  vary("", false);
  if (must_move ? moved > kCount / 4 : moved == 0) return true;
  printf("%s moved %d times\n", text, moved);
  return false;
}

int main(int argc, char** argv) {
  bool passed = true;
  for (int rounds = argc > 1 ? atoi(argv[1]) : 1; rounds > 0; --rounds) {
    int index = 0;
#define CHECK(moves, type, value) \
  passed &= Check(index++, moves, #type, #value);
    EXPRESSIONS(CHECK)
  }
  return passed ? 0 : 1;
}
