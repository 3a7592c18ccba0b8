// A global that points at a function, set by the loader and by an earlier
// kernel.

#include "corpus/check.h"

#pragma omp declare target
int twice(int x) { return 2 * x; }
int square(int x) { return x * x; }
int (*operation)(int) = twice;
#pragma omp end declare target

static int apply(int x) {
#pragma omp target map(x)
  x = operation(x);
  return x;
}

int main(void) {
  CHECK(apply(5) == 10);
#pragma omp target
  operation = square;
  CHECK(apply(5) == 25);
  return 0;
}
