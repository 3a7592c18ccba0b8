// Memory from omp_target_alloc, a part of which stands in for a host array.

#include <omp.h>

#include "corpus/check.h"

enum { kSize = 100 };

int main(void) {
  const int device = omp_get_default_device();
  const int host = omp_get_initial_device();
  long view[kSize] = {0};
  long* pool = omp_target_alloc(3 * sizeof(view), device);
  CHECK(pool != NULL);
#pragma omp target teams distribute parallel for is_device_ptr(pool)
  for (int i = 0; i < 3 * kSize; ++i) pool[i] = i;

  CHECK(omp_target_associate_ptr(view, pool, sizeof(view), sizeof(view),
                                 device) == 0);
#pragma omp target teams distribute parallel for map(view)
  for (int i = 0; i < kSize; ++i) view[i] *= 2;
  CHECK(view[1] == 0);
  CHECK(omp_target_disassociate_ptr(view, device) == 0);

  omp_target_memcpy(view, pool, sizeof(view), 0, sizeof(view), host, device);
  CHECK(view[1] == 2 * (kSize + 1));
  omp_target_free(pool, device);
  return 0;
}
