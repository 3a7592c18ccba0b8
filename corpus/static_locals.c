// State in a function's static variables, which the host cannot name.

#include "corpus/check.h"

#pragma omp declare target
static unsigned next_random(void) {
  static unsigned state = 12345;
  static int calls;
  state = state * 1664525u + 1013904223u + (unsigned)++calls;
  return state;
}
#pragma omp end declare target

int main(void) {
  for (int step = 0; step < 3; ++step) {
    unsigned drawn[4];
#pragma omp target map(from : drawn)
    for (int i = 0; i < 4; ++i) drawn[i] = next_random();
    for (int i = 0; i < 4; ++i) CHECK(drawn[i] == next_random());
  }
  return 0;
}
