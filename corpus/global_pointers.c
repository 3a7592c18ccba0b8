// Globals that point at globals, set by the loader and by an earlier kernel.

#include "corpus/check.h"

#pragma omp declare target
int low[4] = {1, 2, 3, 4};
int high[4] = {10, 20, 30, 40};
int* chosen = &low[1];
#pragma omp end declare target

static int increment(void) {
  int result = 0;
#pragma omp target map(from : result)
  result = ++*chosen;
  return result;
}

int main(void) {
  CHECK(increment() == 3);
#pragma omp target
  chosen = &high[2];
  CHECK(increment() == 31);
  return 0;
}
