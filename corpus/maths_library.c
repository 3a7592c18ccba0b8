// Functions that IEEE 754 does not require to be correctly rounded. Each vendor
// has a library of its own.

#include <math.h>

#include "corpus/check.h"

enum { kSize = 128 };

int main(void) {
  static double x[kSize], tangents[kSize], powers[kSize];
  for (int i = 0; i < kSize; ++i) x[i] = 0.1 + i / 97.0;
#pragma omp target teams distribute parallel for map(to : x) \
    map(from : tangents, powers)
  for (int i = 0; i < kSize; ++i) {
    tangents[i] = tan(x[i]);
    powers[i] = exp(x[i]);
  }
  for (int i = 0; i < kSize; ++i) {
    CHECK(fabs(atan(tangents[i]) - x[i]) < 1e-14);
    CHECK(fabs(log(powers[i]) - x[i]) < 1e-14);
  }
  return 0;
}
