// Calls every maths function on the device, from C or from C++, and prints a
// line for each call: the name, and the bits of four arguments and two results.
// Usage: maths RANDOM_CALLS_OF_EACH [SEED]

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#ifdef __cplusplus
#include <cmath>
#include <complex>
#define CALL(name, f) std::name
#define COMPLEX(Real) std::complex<Real>
#define MAKE(Real, x, y) std::complex<Real>(x, y)
#define COMPLEX_CALL(name, f) std::name
#define PARTS(z) first = (z).real(), second = (z).imag()
#else
#include <complex.h>
#include <math.h>
#define CALL(name, f) name##f
#define COMPLEX(Real) Real _Complex
#define MAKE(Real, x, y) __builtin_complex(x, y)
#define COMPLEX_CALL(name, f) c##name##f
#define PARTS(z) first = __real__(z), second = __imag__(z)
#endif

// clang-format off
#define FUNCTIONS(X, f)                                                        \
  X(ONE, acos, f) X(ONE, asin, f) X(ONE, atan, f) X(ONE, cos, f)               \
  X(ONE, sin, f) X(ONE, tan, f) X(ONE, acosh, f) X(ONE, asinh, f)              \
  X(ONE, atanh, f) X(ONE, cosh, f) X(ONE, sinh, f) X(ONE, tanh, f)             \
  X(ONE, exp, f) X(ONE, exp2, f) X(ONE, expm1, f) X(ONE, log, f)               \
  X(ONE, log2, f) X(ONE, log10, f) X(ONE, log1p, f) X(ONE, logb, f)            \
  X(ONE, sqrt, f) X(ONE, cbrt, f) X(ONE, erf, f) X(ONE, erfc, f)               \
  X(ONE, lgamma, f) X(ONE, tgamma, f) X(ONE, ceil, f) X(ONE, floor, f)         \
  X(ONE, trunc, f) X(ONE, round, f) X(ONE, rint, f) X(ONE, nearbyint, f)       \
  X(ONE, fabs, f) X(ONE, ilogb, f) X(ONE, lrint, f) X(ONE, llrint, f)          \
  X(ONE, lround, f) X(ONE, llround, f)                                         \
  X(TWO, atan2, f) X(TWO, pow, f) X(TWO, hypot, f) X(TWO, fmod, f)             \
  X(TWO, remainder, f) X(TWO, copysign, f) X(TWO, nextafter, f)                \
  X(TWO, fdim, f) X(TWO, fmax, f) X(TWO, fmin, f) X(FMA, fma, f)               \
  X(SCALE, ldexp, f) X(SCALE, scalbn, f) X(SCALE, scalbln, f)                  \
  X(FREXP, frexp, f) X(MODF, modf, f) X(REMQUO, remquo, f)                     \
  X(GNU, exp10, f) X(GNU, j0, f) X(GNU, j1, f) X(GNU, y0, f) X(GNU, y1, f)     \
  X(ORDER, jn, f) X(ORDER, yn, f) X(SINCOS, sincos, f) X(SIGN, lgamma_r, f)    \
  X(NOT_A_NUMBER, nan, f)                                                      \
  X(C_REAL, abs, f) X(C_REAL, arg, f) X(C_ONE, proj, f) X(C_ONE, sqrt, f)      \
  X(C_ONE, exp, f) X(C_ONE, log, f) X(C_ONE, cos, f) X(C_ONE, sin, f)          \
  X(C_ONE, tan, f) X(C_ONE, cosh, f) X(C_ONE, sinh, f) X(C_ONE, tanh, f)       \
  X(C_ONE, acos, f) X(C_ONE, asin, f) X(C_ONE, atan, f) X(C_ONE, acosh, f)     \
  X(C_ONE, asinh, f) X(C_ONE, atanh, f) X(C_POW, pow, f) X(C_DIVIDE, div, f)

#define ONE(name, f) first = CALL(name, f)(x)
#define TWO(name, f) first = CALL(name, f)(x, y)
#define FMA(name, f) first = CALL(name, f)(x, y, z)
#define SCALE(name, f) first = CALL(name, f)(x, call->whole)
#define FREXP(name, f) first = CALL(name, f)(x, &whole), second = whole
#define MODF(name, f) first = CALL(name, f)(x, &second)
#define REMQUO(name, f) first = CALL(name, f)(x, y, &whole), second = whole
#define GNU(name, f) first = name##f(x)
#define ORDER(name, f) first = name##f(3, x)
#define SINCOS(name, f) name##f(x, &first, &second)
#define SIGN(name, f) first = lgamma##f##_r(x, &whole), second = whole
#define NOT_A_NUMBER(name, f) first = name##f(x > 0 ? "" : "0")
#define C_REAL(name, f) first = COMPLEX_CALL(name, f)(u)
#define C_ONE(name, f) u = COMPLEX_CALL(name, f)(u), PARTS(u)
#define C_POW(name, f) u = COMPLEX_CALL(name, f)(u, v), PARTS(u)
#define C_DIVIDE(name, f) u /= v, PARTS(u)
// clang-format on

#define ID(form, name, f) k##form##name,
#define NAMES(form, name, f) {#form, #name},
#define CASE(form, name, f) \
  case k##form##name:       \
    form(name, f);          \
    break;

enum { FUNCTIONS(ID, ) kFunctionCount };
static const struct {
  const char* form;
  const char* name;
} kFunctions[] = {FUNCTIONS(NAMES, )};

typedef struct {
  int function;
  int whole;
  double doubles[6];
  float floats[6];
} Call;

#define EVALUATE(Name, Real, f, values)                                       \
  static void Name(Call* call) {                                              \
    const Real x = call->values[0], y = call->values[1], z = call->values[2]; \
    COMPLEX(Real) u = MAKE(Real, x, y);                                       \
    const COMPLEX(Real) v = MAKE(Real, z, call->values[3]);                   \
    Real first = 0, second = 0;                                               \
    int whole = 0;                                                            \
    switch (call->function) { FUNCTIONS(CASE, f) }                            \
    call->values[4] = first;                                                  \
    call->values[5] = second;                                                 \
  }
EVALUATE(EvaluateDoubles, double, , doubles)
EVALUATE(EvaluateFloats, float, f, floats)

static const double kSpecial[] = {
    0.0, -0.0,     1,         -1,   0.5,    -2.5,   2,       -3,
    21,  INFINITY, -INFINITY, -NAN, 4e-320, -1e-42, 1.7e308, -3e38};
enum { kSpecialCount = sizeof(kSpecial) / sizeof(*kSpecial) };

static uint64_t state;
static uint64_t Random(void) {
  state = state * 6364136223846793005u + 1442695040888963407u;
  return state ^ state >> 32;
}

// The kinds of argument cover both the whole range and the usual ones.
static void Draw(int kind, double* wide, float* narrow) {
  static const double kWidths[] = {1, 4, 30, 180, 750};
  const uint64_t bits = Random();
  const double unit = (double)(bits >> 11) * 0x1p-52 - 1;
  if (kind == 0) {
    memcpy(wide, &bits, sizeof(*wide));
    memcpy(narrow, &bits, sizeof(*narrow));
    return;
  }
  *wide = kind == 1   ? 1 + unit / 64
          : kind == 2 ? unit / (double)(1 + (Random() >> Random() % 64))
                      : unit * kWidths[kind - 3];
  *narrow = (float)*wide;
}

static int SpecialCalls(const char* form) {
  const int has_two = strcmp(form, "TWO") == 0 || strcmp(form, "FMA") == 0 ||
                      strcmp(form, "REMQUO") == 0 ||
                      strncmp(form, "C_", 2) == 0;
  return has_two ? kSpecialCount * kSpecialCount : kSpecialCount;
}

static void Print(const Call* call, const char* suffix, const void* values,
                  size_t size) {
  printf("%s%s %s %d",
         strncmp(kFunctions[call->function].form, "C_", 2) == 0 ? "c" : "",
         kFunctions[call->function].name, suffix, call->whole);
  for (size_t i = 0; i < 6; ++i) {
    uint64_t bits = 0;
    memcpy(&bits, (const char*)values + i * size, size);
    printf(" %" PRIx64, bits);
  }
  printf("\n");
}

int main(int argc, char** argv) {
  const int random_calls = atoi(argv[1]);
  state = argc > 2 ? atoi(argv[2]) : 1;
  Call* calls = (Call*)calloc(
      (size_t)kFunctionCount * (kSpecialCount * kSpecialCount + random_calls),
      sizeof(Call));
  int count = 0;
  for (int function = 0; function < kFunctionCount; ++function) {
    const int special_calls = SpecialCalls(kFunctions[function].form);
    for (int i = 0; i < special_calls + random_calls; ++i) {
      Call* call = &calls[count++];
      call->function = function;
      call->whole = (int)(Random() % 4400 - 2200) / (i % 2 == 0 ? 1 : 16);
      for (int k = 0; k < 4; ++k) {
        if (i < special_calls) {
          const int index = k == 0   ? i
                            : k == 1 ? i / kSpecialCount
                                     : (int)(Random() >> 40);
          call->floats[k] =
              (float)(call->doubles[k] = kSpecial[index % kSpecialCount]);
        } else {
          Draw((int)(Random() % 8), &call->doubles[k], &call->floats[k]);
        }
      }
    }
  }
#pragma omp target teams distribute parallel for map(calls[0 : count])
  for (int i = 0; i < count; ++i) {
    EvaluateDoubles(&calls[i]);
    EvaluateFloats(&calls[i]);
  }
  for (int i = 0; i < count; ++i) {
    Print(&calls[i], "double", calls[i].doubles, sizeof(double));
    Print(&calls[i], "float", calls[i].floats, sizeof(float));
  }
  free(calls);
  return 0;
}
