// Sections that start late, so that the kernel's pointers lie outside them.

#include "corpus/check.h"

enum { kSize = 8192 };

int main(void) {
  int* p = calloc(kSize, sizeof(int));
  int rows[16][8] = {{0}};
#pragma omp target teams distribute parallel for map(p[5000 : 100], rows[9 : 2])
  for (int i = 5000; i < 5100; ++i) {
    p[i] = i;
    if (i < 5008) rows[10][i - 5000] = i;
  }
  CHECK(p[4999] == 0 && p[5000] == 5000 && p[5099] == 5099 && p[5100] == 0);
  CHECK(rows[9][7] == 0 && rows[10][7] == 5007);

  // Only a part of the array is there, and the kernel does not say which.
  static int sparse[kSize];
#pragma omp target data map(sparse[4000 : 10])
#pragma omp target
  sparse[4003] = 7;
  CHECK(sparse[4003] == 7);
  free(p);
  return 0;
}
