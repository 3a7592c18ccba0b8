// The four streaming kernels, over arrays that stay on the device.

#include "corpus/check.h"

enum { kSize = 4096, kSteps = 4 };

static double a[kSize], b[kSize], c[kSize];

int main(void) {
  const double scale = 3;
  for (int i = 0; i < kSize; ++i) a[i] = i;
#pragma omp target data map(tofrom : a) map(alloc : b, c)
  for (int step = 0; step < kSteps; ++step) {
#pragma omp target teams distribute parallel for
    for (int i = 0; i < kSize; ++i) c[i] = a[i];
#pragma omp target teams distribute parallel for
    for (int i = 0; i < kSize; ++i) b[i] = scale * c[i];
#pragma omp target teams distribute parallel for
    for (int i = 0; i < kSize; ++i) c[i] = a[i] + b[i];
#pragma omp target teams distribute parallel for
    for (int i = 0; i < kSize; ++i) a[i] = b[i] + scale * c[i];
  }
  // Each step multiplies by 3 + 3 * 4.
  for (int i = 0; i < kSize; ++i) CHECK(a[i] == i * 15.0 * 15 * 15 * 15);
  return 0;
}
