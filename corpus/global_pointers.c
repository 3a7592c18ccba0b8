// Globals that point at globals and at functions, set by the loader and by
// earlier kernels.

#include "corpus/check.h"

#pragma omp declare target
int low[4] = {1, 2, 3, 4};
int high[4] = {10, 20, 30, 40};
int* chosen = &low[1];
int twice(int x) { return 2 * x; }
int square(int x) { return x * x; }
int (*operation)(int) = twice;
#pragma omp end declare target

static int apply(void) {
  int result = 0;
#pragma omp target map(from : result)
  result = operation(++*chosen);
  return result;
}

int main(void) {
  CHECK(apply() == 6);
#pragma omp target
  {
    chosen = &high[2];
    operation = square;
  }
  CHECK(apply() == 31 * 31);
  return 0;
}
