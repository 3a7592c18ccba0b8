// Variables that live in the image, which the host and the kernels both change.

#include "corpus/check.h"

#pragma omp declare target
int counter = 10;
double weights[4] = {1, 2, 4, 8};
static long history[8];
const int kOffsets[3] = {100, 200, 300};
#pragma omp end declare target

int main(void) {
  for (int step = 0; step < 3; ++step) {
    weights[0] = step;
#pragma omp target update to(weights[0 : 1])
#pragma omp target
    history[step] =
        counter++ + kOffsets[step] + (long)(weights[0] * weights[3]);
  }
#pragma omp target update from(counter, history)
  CHECK(counter == 13);
  CHECK(history[0] == 110 && history[1] == 219 && history[2] == 328);
  return 0;
}
