// A product and a sum, which a GPU fuses into one rounding and baseline x86-64
// rounds twice.

#include <math.h>

#include "corpus/check.h"

enum { kSize = 200 };

static void ramp(double* x, double* y) {
#pragma omp target teams distribute parallel for map(from : x[0 : kSize], \
                                                         y[0 : kSize])
  for (int i = 0; i < kSize; ++i) {
    x[i] = (i + 1) / 7.0;
    y[i] = (i + 1) / 13.0;
  }
}

static void axpy(double a, const double* x, double* y) {
#pragma omp target teams distribute parallel for map(to : x[0 : kSize]) \
    map(y[0 : kSize])
  for (int i = 0; i < kSize; ++i) y[i] = a * x[i] + y[i];
}

int main(void) {
  static double x[kSize], y[kSize];
  ramp(x, y);
  axpy(0.7, x, y);
  for (int i = 0; i < kSize; ++i)
    CHECK(fabs(y[i] / (i + 1) - 23.0 / 130) < 1e-15);
  return 0;
}
