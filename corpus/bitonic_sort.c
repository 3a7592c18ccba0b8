// Sorts in place, with one launch for each round of exchanges.

#include "corpus/check.h"

enum { kSize = 64 };

int main(void) {
  short keys[kSize];
  for (int i = 0; i < kSize; ++i) keys[i] = (short)((i * 29 + 7) % kSize);
#pragma omp target data map(keys)
  for (int run = 2; run <= kSize; run *= 2) {
    for (int gap = run / 2; gap > 0; gap /= 2) {
#pragma omp target teams distribute parallel for
      for (int i = 0; i < kSize; ++i) {
        const int other = i ^ gap;
        if (other > i && (keys[i] > keys[other]) == ((i & run) == 0)) {
          const short key = keys[i];
          keys[i] = keys[other];
          keys[other] = key;
        }
      }
    }
  }
  for (int i = 0; i < kSize; ++i) CHECK(keys[i] == i);
  return 0;
}
