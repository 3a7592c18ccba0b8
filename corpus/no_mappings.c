// Kernels with no parameters at all.

#include "corpus/check.h"

#pragma omp declare target
int visits;
#pragma omp end declare target

int main(void) {
#pragma omp target
  {
  }
#pragma omp target
  ++visits;
#pragma omp target update from(visits)
  CHECK(visits == 1);
  return 0;
}
