// The real functions, on top of newlib's and of IEEE 754's exact operations.
// Where newlib has no modern version for floats, the double one is rounded.

#include "bitwise/library/internal.h"

#define INT_MAXIMUM __INT_MAX__
#define INT_MINIMUM (-__INT_MAX__ - 1)

#define ROUNDED_1(name)                          \
  float PUBLIC(name##f)(float x) {               \
    return SettledFloat((float)PUBLIC(name)(x)); \
  }
#define ROUNDED_2(name)                             \
  float PUBLIC(name##f)(float x, float y) {         \
    return SettledFloat((float)PUBLIC(name)(x, y)); \
  }
#define DOUBLE_1(name, source) \
  double source(double);       \
  double PUBLIC(name)(double x) { return Settled(source(x)); }
#define FLOAT_1(name, source) \
  float source(float);        \
  float PUBLIC(name##f)(float x) { return SettledFloat(source(x)); }

#define MODERN(name) \
  DOUBLE_1(name, newlib_##name) FLOAT_1(name, newlib_##name##f)
#define PLAIN(name) DOUBLE_1(name, newlib_##name) ROUNDED_1(name)
// These lack the wrapper that would set errno.
#define INNER(name) DOUBLE_1(name, __ieee754_##name) ROUNDED_1(name)
#define INNER_2(name)                       \
  double __ieee754_##name(double, double);  \
  double PUBLIC(name)(double x, double y) { \
    return Settled(__ieee754_##name(x, y)); \
  }                                         \
  ROUNDED_2(name)
#define EXACT(name)                                                      \
  double PUBLIC(name)(double x) { return Settled(__builtin_##name(x)); } \
  float PUBLIC(name##f)(float x) {                                       \
    return SettledFloat(__builtin_##name##f(x));                         \
  }

// clang-format off
MODERN(cos) MODERN(exp) MODERN(exp2) MODERN(log) MODERN(log2) MODERN(sin)
PLAIN(asinh) PLAIN(atan) PLAIN(cbrt) PLAIN(erf) PLAIN(erfc) PLAIN(expm1)
PLAIN(log1p) PLAIN(logb) PLAIN(tan) PLAIN(tanh)
INNER(acos) INNER(acosh) INNER(asin) INNER(atanh) INNER(cosh) INNER(log10)
INNER(sinh) INNER(j0) INNER(j1) INNER(y0) INNER(y1)
INNER_2(atan2) INNER_2(fmod) INNER_2(remainder)
EXACT(ceil) EXACT(fabs) EXACT(floor) EXACT(nearbyint) EXACT(rint) EXACT(round)
EXACT(sqrt) EXACT(trunc)

// What newlib's own code calls.
double newlib_copysign(double x, double y) { return __builtin_copysign(x, y); }
// clang-format on
double newlib_fabs(double x) { return __builtin_fabs(x); }
double newlib_floor(double x) { return __builtin_floor(x); }
double newlib_nan(const char*) { return NOT_A_NUMBER; }
double __ieee754_sqrt(double x) { return __builtin_sqrt(x); }
// The classes are numbered as in newlib's <math.h>.
int __fpclassifyd(double x) { return __builtin_fpclassify(0, 1, 4, 3, 2, x); }
int __fpclassifyf(float x) { return __builtin_fpclassify(0, 1, 4, 3, 2, x); }
int newlib_finite(double x) { return __builtin_isfinite(x); }

double __ieee754_hypot(double x, double y);
double PUBLIC(hypot)(double x, double y) {
  return Settled(__ieee754_hypot(x, y));
}
float PUBLIC(hypotf)(float x, float y) {
  if (__builtin_isinf(x) || __builtin_isinf(y)) return INFINITE;
  return SettledFloat((float)__builtin_sqrt((double)x * x + (double)y * y));
}

double newlib_pow(double x, double y);
float newlib_powf(float x, float y);
// Squares are common, and a constant 2 leaves only the product.
double PUBLIC(pow)(double x, double y) {
  return Settled(y == 2 ? x * x : newlib_pow(x, y));
}
float PUBLIC(powf)(float x, float y) {
  return SettledFloat(y == 2 ? x * x : newlib_powf(x, y));
}
double PUBLIC(exp10)(double x) { return Settled(newlib_pow(10, x)); }
float PUBLIC(exp10f)(float x) { return SettledFloat(newlib_powf(10, x)); }

void PUBLIC(sincos)(double x, double* sine, double* cosine) {
  *sine = PUBLIC(sin)(x);
  *cosine = PUBLIC(cos)(x);
}
void PUBLIC(sincosf)(float x, float* sine, float* cosine) {
  *sine = PUBLIC(sinf)(x);
  *cosine = PUBLIC(cosf)(x);
}

double __ieee754_lgamma_r(double x, int* sign);
double PUBLIC(lgamma_r)(double x, int* sign) {
  const double result = __ieee754_lgamma_r(x, sign);
  if (x == 0) *sign = __builtin_signbit(x) ? -1 : 1;
  return Settled(result);
}
float PUBLIC(lgammaf_r)(float x, int* sign) {
  return SettledFloat((float)PUBLIC(lgamma_r)(x, sign));
}
double PUBLIC(lgamma)(double x) {
  int sign;
  return PUBLIC(lgamma_r)(x, &sign);
}
ROUNDED_1(lgamma)

// J_n by recurrence from far above n, scaled so that J_0 + 2 (J_2 + J_4 + ...)
// is 1.
static double BesselFromAbove(int n, double x) {
  double above = 0;
  double value = 1;
  double wanted = 0;
  double sum = 0;
  for (long k = n + 30L + (long)__builtin_sqrt(160.0 * n); k > 0; --k) {
    if (k == n) wanted = value;
    if (k % 2 == 0) sum += 2 * value;
    const double scale = __builtin_fabs(value) > 0x1p500 ? 0x1p-500 : 1;
    const double below = 2 * k * value / x - above;
    above = value * scale;
    value = below * scale;
    wanted *= scale;
    sum *= scale;
  }
  return wanted / (sum + value);
}

double __ieee754_jn(int n, double x);
double PUBLIC(jn)(int n, double x) {
  if (n < 0 && n != INT_MINIMUM) {
    n = -n;
    x = -x;
  }
  // There newlib scales by J_0, and is lost near its zeros.
  const int is_doubtful = __builtin_fabs(x) > 2 && __builtin_fabs(x) < n;
  return Settled(is_doubtful ? BesselFromAbove(n, x) : __ieee754_jn(n, x));
}
float PUBLIC(jnf)(int n, float x) {
  return SettledFloat((float)PUBLIC(jn)(n, x));
}

double __ieee754_yn(int n, double x);
double PUBLIC(yn)(int n, double x) { return Settled(__ieee754_yn(n, x)); }
float PUBLIC(ynf)(int n, float x) {
  return SettledFloat((float)PUBLIC(yn)(n, x));
}

double newlib_scalbn(double x, int n);
double PUBLIC(scalbln)(double x, long n) {
  // Enough to cross the whole range, and no overflow within newlib.
  enum { kFarthest = 4096 };
  return Settled(newlib_scalbn(x, n < -kFarthest  ? -kFarthest
                                  : n > kFarthest ? kFarthest
                                                  : (int)n));
}
float PUBLIC(scalblnf)(float x, long n) {
  return SettledFloat((float)PUBLIC(scalbln)(x, n));
}
double PUBLIC(scalbn)(double x, int n) { return PUBLIC(scalbln)(x, n); }
float PUBLIC(scalbnf)(float x, int n) { return PUBLIC(scalblnf)(x, n); }
double PUBLIC(ldexp)(double x, int n) { return PUBLIC(scalbln)(x, n); }
float PUBLIC(ldexpf)(float x, int n) { return PUBLIC(scalblnf)(x, n); }

double newlib_frexp(double x, int* exponent);
double PUBLIC(frexp)(double x, int* exponent) {
  return Settled(newlib_frexp(x, exponent));
}
float PUBLIC(frexpf)(float x, int* exponent) {
  return SettledFloat((float)PUBLIC(frexp)(x, exponent));
}

// Programs have FP_ILOGB0 and FP_ILOGBNAN from the host's <math.h>.
int PUBLIC(ilogb)(double x) {
  if (x == 0 || x != x) return INT_MINIMUM;
  return __builtin_isinf(x) ? INT_MAXIMUM : (int)newlib_logb(x);
}
int PUBLIC(ilogbf)(float x) { return PUBLIC(ilogb)(x); }

double PUBLIC(modf)(double x, double* whole) {
  *whole = PUBLIC(trunc)(x);
  return Settled(__builtin_copysign(__builtin_isinf(x) ? 0 : x - *whole, x));
}
float PUBLIC(modff)(float x, float* whole) {
  double wide;
  const double part = PUBLIC(modf)(x, &wide);
  *whole = SettledFloat((float)wide);
  return SettledFloat((float)part);
}

// It gives the low three bits of the quotient, as C asks.
double PUBLIC(remquo)(double x, double y, int* quotient) {
  const double rest = PUBLIC(remainder)(x, y);
  *quotient = 0;
  if (rest != rest || __builtin_isinf(y)) return rest;
  const double divisor = __builtin_fabs(y);
  const double near = PUBLIC(fmod)(__builtin_fabs(x), 8 * divisor);
  const int count = (int)__builtin_rint(
      near / divisor - (__builtin_signbit(x) ? -rest : rest) / divisor);
  *quotient =
      __builtin_signbit(x) == __builtin_signbit(y) ? count % 8 : -(count % 8);
  return rest;
}
float PUBLIC(remquof)(float x, float y, int* quotient) {
  return SettledFloat((float)PUBLIC(remquo)(x, y, quotient));
}

// On a GPU, these came from the headers that redirect.h empties.
int abs(int n) { return n < 0 ? -n : n; }
long labs(long n) { return n < 0 ? -n : n; }
long long llabs(long long n) { return n < 0 ? -n : n; }

// Devices disagree on a conversion that is out of range. This is x86's answer.
static long long ToInteger(double whole) {
  return __builtin_fabs(whole) < 0x1p63 ? (long long)whole
                                        : -__LONG_LONG_MAX__ - 1;
}
#define TO_INTEGER(type, name, rounding)                                     \
  type PUBLIC(name)(double x) { return ToInteger(__builtin_##rounding(x)); } \
  type PUBLIC(name##f)(float x) { return PUBLIC(name)(x); }
TO_INTEGER(long, lrint, rint)
TO_INTEGER(long, lround, round)
TO_INTEGER(long long, llrint, rint)
TO_INTEGER(long long, llround, round)

// `f` is the suffix of the function's name. Unlike the instructions, fmax and
// fmin always take -0 to be below 0.
#define IN_PRECISION(Real, Bits, f, Settle)                                   \
  Real PUBLIC(fma##f)(Real x, Real y, Real z) {                               \
    return Settle(__builtin_fma##f(x, y, z));                                 \
  }                                                                           \
  Real PUBLIC(copysign##f)(Real x, Real y) {                                  \
    const Bits sign = (Bits)(1ULL << (8 * sizeof(Bits) - 1));                 \
    const Bits nan = __builtin_bit_cast(Bits, __builtin_nan##f(""));          \
    return x == x ? __builtin_copysign##f(x, Settle(y))                       \
                  : __builtin_bit_cast(                                       \
                        Real,                                                 \
                        nan | (__builtin_bit_cast(Bits, Settle(y)) & sign));  \
  }                                                                           \
  Real PUBLIC(fdim##f)(Real x, Real y) { return x <= y ? 0 : Settle(x - y); } \
  Real PUBLIC(fmax##f)(Real x, Real y) {                                      \
    const Bits both =                                                         \
        __builtin_bit_cast(Bits, x) & __builtin_bit_cast(Bits, y);            \
    return x == y ? __builtin_bit_cast(Real, both)                            \
                  : Settle(x > y || y != y ? x : y);                          \
  }                                                                           \
  Real PUBLIC(fmin##f)(Real x, Real y) {                                      \
    const Bits either =                                                       \
        __builtin_bit_cast(Bits, x) | __builtin_bit_cast(Bits, y);            \
    return x == y ? __builtin_bit_cast(Real, either)                          \
                  : Settle(x < y || y != y ? x : y);                          \
  }                                                                           \
  Real PUBLIC(nan##f)(const char*) { return __builtin_nan##f(""); }           \
  Real PUBLIC(nextafter##f)(Real x, Real y) {                                 \
    if (x != x || y != y) return __builtin_nan##f("");                        \
    if (x == y) return y;                                                     \
    if (x == 0)                                                               \
      return __builtin_copysign##f(__builtin_bit_cast(Real, (Bits)1), y);     \
    return __builtin_bit_cast(                                                \
        Real, __builtin_bit_cast(Bits, x) + ((x < y) == (x > 0) ? 1 : -1));   \
  }
IN_PRECISION(double, long long, , Settled)
IN_PRECISION(float, int, f, SettledFloat)
