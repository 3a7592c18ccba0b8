// A program and its library, each with a static function of the same name.
#include <stdio.h>

static void apply(double* y) {
#pragma omp target map(y[0 : 1])
  y[0] += STEP;
}

#ifdef LIBRARY
void library(double* y) { apply(y); }
#else
void library(double* y);

int main(void) {
  double y = 0;
  apply(&y);
  library(&y);
  printf("%g\n", y);
}
#endif
