// A `link` variable, and a global pointer, that get their memory when mapped.

#include "corpus/check.h"

enum { kSize = 256 };

int table[kSize];
#pragma omp declare target link(table)

#pragma omp declare target
float* scales;
static int look_up(int i) { return (int)(table[i] * scales[i]); }
#pragma omp end declare target

int main(void) {
  static float storage[kSize];
  int results[kSize];
  scales = storage;
  for (int i = 0; i < kSize; ++i) table[i] = i, storage[i] = 2;
#pragma omp target enter data map(to : scales[0 : kSize])
#pragma omp target teams distribute parallel for map(to : table) \
    map(from : results)
  for (int i = 0; i < kSize; ++i) results[i] = look_up(i);
  for (int i = 0; i < kSize; ++i) CHECK(results[i] == 2 * i);
  return 0;
}
