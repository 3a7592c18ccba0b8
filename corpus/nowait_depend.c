// A diamond of deferred kernels and copies.

#include "corpus/check.h"

enum { kSize = 1024 };

int main(void) {
  static int in[kSize], left[kSize], right[kSize], out[kSize];
  for (int i = 0; i < kSize; ++i) in[i] = i;
#pragma omp target enter data map(to : in) map(alloc : left, right, out) \
    nowait depend(out : in)
#pragma omp target teams distribute parallel for nowait depend(in : in) \
    depend(out : left)
  for (int i = 0; i < kSize; ++i) left[i] = in[i] + 1;
#pragma omp target teams distribute parallel for nowait depend(in : in) \
    depend(out : right)
  for (int i = 0; i < kSize; ++i) right[i] = 2 * in[i];
#pragma omp target teams distribute parallel for nowait depend( \
        in : left, right) depend(out : out)
  for (int i = 0; i < kSize; ++i) out[i] = left[i] * right[i];
#pragma omp target update from(out[0 : 1]) nowait depend(inout : out)
#pragma omp target exit data map(from : out) nowait depend(inout : out)
#pragma omp taskwait
  for (int i = 0; i < kSize; ++i) CHECK(out[i] == (i + 1) * 2 * i);
  return 0;
}
