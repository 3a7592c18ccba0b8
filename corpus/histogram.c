// Counts with atomic updates.

#include "corpus/check.h"

enum { kSize = 4096, kBins = 16 };

int main(void) {
  static unsigned char samples[kSize];
  unsigned counts[kBins] = {0};
  for (int i = 0; i < kSize; ++i) samples[i] = (unsigned char)(i * 11);
#pragma omp target teams distribute parallel for map(to : samples) map(counts)
  for (int i = 0; i < kSize; ++i) {
#pragma omp atomic update
    ++counts[samples[i] / kBins];
  }
  for (int bin = 0; bin < kBins; ++bin) CHECK(counts[bin] == kSize / kBins);
  return 0;
}
