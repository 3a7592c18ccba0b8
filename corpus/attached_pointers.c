// Pointers in a struct that lie 16 KiB before the sections that they lead to.

#include "corpus/check.h"

enum { kStart = 2048, kLength = 64 };

struct Buffers {
  double* from;
  double* to;
};

// A scan for aligned words would miss this one.
struct __attribute__((packed)) Tagged {
  char tag;
  double* data;
};

static void double_and_swap(struct Buffers* b) {
#pragma omp target
  {
    for (int i = kStart; i < kStart + kLength; ++i) b->to[i] = 2 * b->from[i];
    double* const used = b->from;
    b->from = b->to;
    b->to = used;
  }
}

int main(void) {
  static double first[kStart + kLength], second[kStart + kLength];
  static double neighbour[4 * kStart];
  struct Buffers buffers = {first, second};
  first[kStart + 1] = 1;
#pragma omp target enter data map(to : neighbour)
#pragma omp target enter data map(to : buffers,                       \
                                      buffers.from[kStart : kLength], \
                                      buffers.to[kStart : kLength])
  for (int step = 0; step < 3; ++step) double_and_swap(&buffers);
#pragma omp target update from(second[kStart : kLength])
  CHECK(second[kStart + 1] == 8);

  static double third[kStart + kLength];
  struct Tagged tagged = {3, third};
#pragma omp target map(to : tagged) map(tagged.data[kStart : kLength])
  tagged.data[kStart] = tagged.tag;
  CHECK(third[kStart] == 3);
  return 0;
}
