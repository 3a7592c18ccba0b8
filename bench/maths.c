// Prints the nanoseconds that each maths function and each kind of sum takes on
// one thread of the CPU device, as the least of several runs.

#include <math.h>
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>

#include "bitwise/include/omprr_sum.h"

enum { kCount = 1 << 16, kRounds = 40 };
static double x[kCount], y[kCount], out[kCount];

static void Fill(double lowest, double highest) {
  for (int i = 0; i < kCount; ++i) {
    x[i] = lowest + (highest - lowest) * drand48();
    y[i] = 8 * drand48() - 4;
  }
#pragma omp target update to(x, y)
}

#define TIME(name, lowest, highest, before, statement, after) \
  do {                                                        \
    Fill(lowest, highest);                                    \
    double least = INFINITY;                                  \
    for (int round = 0; round < kRounds; ++round) {           \
      const double start = omp_get_wtime();                   \
      _Pragma("omp target") {                                 \
        before;                                               \
        for (int i = 0; i < kCount; ++i) statement;           \
        after;                                                \
      }                                                       \
      least = fmin(least, omp_get_wtime() - start);           \
    }                                                         \
    printf("%s %.2f\n", name, least / kCount * 1e9);          \
  } while (0)
#define CALL(name, lowest, highest, ...)                        \
  TIME(#name, lowest, highest, , out[i] = name(__VA_ARGS__), ); \
  TIME(#name "f", lowest, highest, , out[i] = name##f(__VA_ARGS__), )

int main(void) {
#pragma omp target enter data map(alloc : x, y, out)
  CALL(exp, -20, 20, x[i]);
  CALL(log, 0.001, 1000, x[i]);
  CALL(pow, 0.001, 1000, x[i], y[i]);
  CALL(sin, -10, 10, x[i]);
  CALL(cos, -10, 10, x[i]);
  CALL(tan, -10, 10, x[i]);
  CALL(acos, -1, 1, x[i]);
  CALL(atan2, -10, 10, x[i], y[i]);
  CALL(tanh, -5, 5, x[i]);
  CALL(log10, 0.001, 1000, x[i]);
  CALL(cbrt, -1000, 1000, x[i]);
  CALL(hypot, -10, 10, x[i], y[i]);
  CALL(erf, -4, 4, x[i]);
  CALL(tgamma, 0.1, 30, x[i]);
  CALL(sqrt, 0.001, 1000, x[i]);
  CALL(fmax, -10, 10, x[i], y[i]);
  TIME("plain_sum", -10, 10, double s = 0, s += x[i], out[0] = s);
  TIME("omprr_sum_add", -10, 10, omprr_sum s = {0}, omprr_sum_add(&s, x[i]),
       out[0] = omprr_sum_value(&s));
  TIME("omprr_sum_atomic_add", -10, 10, omprr_sum s = {0},
       omprr_sum_atomic_add(&s, x[i]), out[0] = omprr_sum_value(&s));
  return 0;
}
