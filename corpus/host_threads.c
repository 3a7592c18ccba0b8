// Several host threads launch at once, on slices of one shared allocation.

#include "corpus/check.h"

enum { kThreads = 4, kSlice = 512, kSteps = 3 };

int main(void) {
  static int values[kThreads * kSlice];
#pragma omp target data map(values)
#pragma omp parallel for num_threads(kThreads) schedule(static, 1)
  for (int slice = 0; slice < kThreads; ++slice) {
    for (int step = 0; step < kSteps; ++step) {
#pragma omp target teams distribute parallel for
      for (int i = slice * kSlice; i < (slice + 1) * kSlice; ++i)
        values[i] += slice + 1;
// Not `target update from`, which libomptarget does not lock properly.
#pragma omp target data map(always, from : values[slice * kSlice : 1])
      {
      }
      values[slice * kSlice] += 100;
#pragma omp target update to(values[slice * kSlice : 1])
    }
  }
  for (int i = 0; i < kThreads * kSlice; ++i) {
    CHECK(values[i] == kSteps * (i / kSlice + 1 + (i % kSlice == 0 ? 100 : 0)));
  }
  return 0;
}
