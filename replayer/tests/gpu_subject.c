// GPU kernels that go wrong. The argument chooses one, which runs between two
// that do not.
#include <math.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

enum { kSize = 256 };

static float a[kSize], b[kSize], c[kSize];

static void subtract(void) {
#pragma omp target teams distribute parallel for
  for (int i = 0; i < kSize; ++i) {
#ifdef EDITED
    c[i] = b[i] - a[i];
#else
    c[i] = a[i] - b[i];
#endif
  }
}

static void fault(void) {
  long index = 1L << 34;
#pragma omp target map(c)
  c[index] = 1;
}

static void race(void) {
  int last = 0;
#pragma omp target teams distribute parallel for map(last) num_teams(8)
  for (int i = 0; i < 4096; ++i) *(volatile int*)&last = i;
}

static void heap(void) {
  int* blocks[1];
#pragma omp target data map(alloc : blocks)
  {
#pragma omp target
    *(blocks[0] = malloc(sizeof(int))) = 7;
#pragma omp target map(c)
    c[0] = *blocks[0];
  }
}

static void exponential(void) {
#pragma omp target map(to : a) map(c)
  c[0] = expf(a[3]);
}

static void hashes_address(void) {
  uint64_t hash = 0;
#pragma omp target map(c, hash)
  hash = (uintptr_t)c * 0x9e3779b97f4a7c15u;
}

int main(int argc, char** argv) {
  for (int i = 0; i < kSize; ++i) a[i] = i;
#define MODE(function) \
  if (argc > 1 && strcmp(argv[1], #function) == 0) function()
  subtract();
  MODE(fault);
  MODE(race);
  MODE(heap);
  MODE(exponential);
  MODE(hashes_address);
  b[0] = 5;
  subtract();
  return 0;
}
