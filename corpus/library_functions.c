// A pointer to a function of the CPU's maths library, kept between kernels.

#include <math.h>

#include "corpus/check.h"

#pragma omp declare target
double (*function)(double) = floor;
#pragma omp end declare target

static double apply(double x) {
#pragma omp target map(x)
  x = function(x);
  return x;
}

int main(void) {
  CHECK(apply(2.5) == 2);
#pragma omp target
  function = ceil;
  CHECK(apply(2.5) == 3);
  return 0;
}
