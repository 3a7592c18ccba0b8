// Atomic sums, whose rounding depends on the order in which threads arrive.

#include <math.h>

#include "corpus/check.h"

enum { kBins = 16, kSize = 256 };

int main(void) {
  double bins[kBins] = {0};
#pragma omp target teams distribute parallel for num_teams(4) thread_limit(64) \
    map(bins)
  for (int i = 0; i < kSize; ++i) {
#pragma omp atomic
    bins[i % kBins] += 1.0 / (i + 1);
  }
  for (int bin = 0; bin < kBins; ++bin) {
    double expected = 0;
    for (int i = bin; i < kSize; i += kBins) expected += 1.0 / (i + 1);
    CHECK(fabs(bins[bin] - expected) < 1e-14);
  }
  return 0;
}
