// Functions that a kernel calls by their host addresses.

#include "corpus/check.h"

int increment(int x) { return x + 1; }
int negate(int x) { return -x; }
#pragma omp declare target to(increment, negate) indirect

int main(void) {
  int (*steps[3])(int) = {increment, negate, increment};
  int value = 4;
#pragma omp target map(to : steps) map(value)
  for (int i = 0; i < 3; ++i) value = steps[i](value);
  CHECK(value == -4);
  return 0;
}
