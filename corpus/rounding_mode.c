// A CPU kernel inherits the floating-point modes of the thread that launches
// it.

#include <fenv.h>

#include "corpus/check.h"

static float third(float one) {
  float result = 0;
#pragma omp target map(from : result)
  result = one / 3;
  return result;
}

int main(void) {
  const float nearest = third(1);
  fesetround(FE_DOWNWARD);
  CHECK(third(1) < nearest);
  return 0;
}
