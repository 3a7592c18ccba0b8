// Pointers that are looked up rather than mapped.

#include <stddef.h>

#include "corpus/check.h"

int main(void) {
  int data[32] = {0};
  int* middle = data + 16;
  int* missing = NULL;
  // The pointer is used before the array that it leads into.
#pragma omp target map(data)
  {
    *middle = missing == NULL ? 5 : 6;
    data[0] = 1;
  }
  CHECK(data[16] == 5 && data[0] == 1);

  // `base` lies before its section, and is found by that section's base.
  int* base = data;
#pragma omp target data map(base[8 : 4])
#pragma omp target
  base[9] = 3;
  CHECK(data[9] == 3);

  int count = 0;
#pragma omp target data map(data)
#pragma omp target map(middle[0 : count])
  middle[1] = 9;
  CHECK(data[17] == 9);
  return 0;
}
