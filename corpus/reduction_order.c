// Sums that are rounded, so that they depend on how a device groups the terms.
// There are four because one alone may agree by chance.

#include <math.h>
#include <omp.h>

#include "corpus/check.h"

enum { kSize = 1000 };

int main(void) {
  // The CPU adds partial sums as its threads arrive. Two commute.
  omp_set_num_threads(2);
  double harmonic = 0, telescope = 0, sevenths = 0, odd = 0;
#pragma omp target parallel for map(harmonic, telescope, sevenths, odd) \
    reduction(+ : harmonic, telescope, sevenths, odd)
  for (int i = 1; i <= kSize; ++i) {
    harmonic += 1.0 / i;
    telescope += 1.0 / (i * (i + 1));
    sevenths += i % 10 / 7.0;
    odd += 1.0 / (2 * i - 1);
  }
  CHECK(fabs(harmonic - 7.485470860550345) < 1e-12);
  CHECK(fabs(telescope - kSize / (kSize + 1.0)) < 1e-12);
  CHECK(fabs(sevenths - 4.5 * kSize / 7) < 1e-10);
  CHECK(fabs(odd + harmonic / 2 - 8.178368103610282) < 1e-12);
  return 0;
}
