// Device addresses that the program handles itself.

#include <omp.h>

#include "corpus/check.h"

enum { kSize = 128 };

int main(void) {
  int values[kSize] = {0};
  int* pointer = values;
#pragma omp target data map(values)
  {
#pragma omp target data use_device_ptr(pointer)
    {
      int* const end = pointer + kSize;
#pragma omp target is_device_ptr(pointer, end)
      for (int* at = pointer; at != end; ++at) *at = 1;
    }
#pragma omp target data use_device_addr(values)
#pragma omp target has_device_addr(values)
    values[5] += 10;

    int* last =
        omp_get_mapped_ptr(&values[kSize - 1], omp_get_default_device());
#pragma omp target is_device_ptr(last)
    last[-1] += 100;
  }
  CHECK(values[0] == 1 && values[5] == 11 && values[kSize - 2] == 101);
  return 0;
}
