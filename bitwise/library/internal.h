// What the library's files share. The build gives each function of newlib's the
// prefix "newlib_", so that LLVM does not take it for the system's.

#ifndef OMPRR_BITWISE_LIBRARY_INTERNAL_H_
#define OMPRR_BITWISE_LIBRARY_INTERNAL_H_

// What redirect.h sends a program's calls to.
#define PUBLIC(name) __omprr_##name

#define INFINITE __builtin_inf()
#define NOT_A_NUMBER __builtin_nan("")
#define PI 0x1.921fb54442d18p1

// Each device makes NaNs of its own, and passes others on in its own way.
static inline double Settled(double x) { return x != x ? NOT_A_NUMBER : x; }
static inline float SettledFloat(float x) {
  return x != x ? __builtin_nanf("") : x;
}

double PUBLIC(asinh)(double x);
double PUBLIC(atan2)(double y, double x);
double PUBLIC(cosh)(double x);
double PUBLIC(exp)(double x);
double PUBLIC(hypot)(double x, double y);
int PUBLIC(ilogb)(double x);
double PUBLIC(lgamma)(double x);
double PUBLIC(log)(double x);
double PUBLIC(log1p)(double x);
double PUBLIC(scalbn)(double x, int n);
void PUBLIC(sincos)(double x, double* sine, double* cosine);
double PUBLIC(sinh)(double x);

#endif  // OMPRR_BITWISE_LIBRARY_INTERNAL_H_
