// Reductions across teams, on values whose sums are exact in any order.

#include "corpus/check.h"

enum { kSize = 3000 };

int main(void) {
  static int data[kSize];
  for (int i = 0; i < kSize; ++i) data[i] = (i * 37) % kSize;
  double sum = 0;
  int largest = -1;
  float smallest = 1e9f;
  unsigned bits = 0;
#pragma omp target teams distribute parallel for map(to : data)           \
    reduction(+ : sum) reduction(max : largest) reduction(min : smallest) \
    reduction(| : bits)
  for (int i = 0; i < kSize; ++i) {
    sum += data[i];
    if (data[i] > largest) largest = data[i];
    if (data[i] + 1 < smallest) smallest = data[i] + 1;
    bits |= data[i];
  }
  CHECK(sum == kSize * (kSize - 1) / 2);
  CHECK(largest == kSize - 1 && smallest == 1 && bits == 4095);

  long odd = 0;
#pragma omp target parallel for map(to : data) map(odd) reduction(+ : odd)
  for (int i = 0; i < kSize; ++i) odd += data[i] % 2;
  CHECK(odd == kSize / 2);
  return 0;
}
