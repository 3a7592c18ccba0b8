// always, present, close and ompx_hold.

#include <omp.h>

#include "corpus/check.h"

int main(void) {
  int x[4] = {1, 2, 3, 4};
#pragma omp target data map(ompx_hold, to : x)
  {
    x[0] = 10;
#pragma omp target map(always, tofrom : x)
    x[1] += x[0];
    CHECK(x[1] == 12);

#pragma omp target exit data map(delete : x)
    CHECK(omp_target_is_present(x, omp_get_default_device()));
    int sum = 0;
#pragma omp target map(present, alloc : x) map(close, tofrom : sum)
    sum = x[0] + x[1] + x[2] + x[3];
    CHECK(sum == 29);
#pragma omp target map(ompx_hold, tofrom : x)
    x[3] = 0;
    CHECK(x[3] == 4);
  }
  CHECK(!omp_target_is_present(x, omp_get_default_device()));
  return 0;
}
