// Enter, exit and update, and the reference counts that a recording must keep.

#include "corpus/check.h"

enum { kSize = 64 };

static void add(int* values, int amount) {
#pragma omp target teams distribute parallel for map(values[0 : kSize])
  for (int i = 0; i < kSize; ++i) values[i] += amount;
}

int main(void) {
  int values[kSize] = {0};
#pragma omp target enter data map(to : values)
#pragma omp target enter data map(to : values)
  add(values, 1);
  CHECK(values[0] == 0);
#pragma omp target exit data map(from : values)
  CHECK(values[0] == 0);  // One reference is left.
  values[1] = 50;
#pragma omp target update to(values[1 : 1])
  add(values, 2);
#pragma omp target exit data map(from : values)
  CHECK(values[0] == 3 && values[1] == 52);
  add(values, 4);
  CHECK(values[0] == 7);

#pragma omp target enter data map(to : values)
  add(values, 8);
#pragma omp target exit data map(delete : values)
  CHECK(values[0] == 7);
  return 0;
}
