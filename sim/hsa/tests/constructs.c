// The OpenMP constructs that lean on the device runtime and on libomptarget's
// ways of copying.

#include <omp.h>
#include <stdio.h>
#include <stdlib.h>

#define EXPECT(condition)                          \
  if (!(condition)) {                              \
    printf("line %d: %s\n", __LINE__, #condition); \
    exit(1);                                       \
  }

enum { kCount = 1000 };

#pragma omp declare target
int scale = 3;
static int Fibonacci(int n) {
  return n < 2 ? n : Fibonacci(n - 1) + Fibonacci(n - 2);
}
#pragma omp end declare target

// From 1 MiB up, libomptarget locks the host's memory instead of staging it.
static void LargeArrayAndGlobal(void) {
  const int count = 300000;
  int* values = calloc(count, sizeof(int));
  scale = 5;
#pragma omp target update to(scale)
#pragma omp target teams distribute parallel for map(values[ : count])
  for (int i = 0; i < count; i += 100) values[i] += scale * i;
  for (int i = 0; i < count; ++i) EXPECT(values[i] == (i % 100 ? 0 : 5 * i));
  free(values);
}

static void SerialCodeAroundParallelRegions(void) {
  int values[kCount] = {0};
  int offsets[4] = {7, 8, 9, 10};
  int on_host = 1;
#pragma omp target map(values, on_host) firstprivate(offsets)
  {
    on_host = omp_is_initial_device();
    int shared = Fibonacci(offsets[3]);
#pragma omp parallel for
    for (int i = 0; i < kCount; ++i) values[i] = shared + i;
    shared = values[kCount - 1];
#pragma omp parallel for
    for (int i = 0; i < kCount; ++i) values[i] += shared;
  }
  EXPECT(!on_host);
  for (int i = 0; i < kCount; ++i) EXPECT(values[i] == 55 + i + 55 + 999);
}

static void Atomics(void) {
  int bins[8] = {0};
  double sum = 0;
#pragma omp target teams distribute parallel for map(bins, sum)
  for (int i = 0; i < kCount; ++i) {
#pragma omp atomic
    ++bins[i % 8];
#pragma omp atomic
    sum += i;
  }
  for (int i = 0; i < 8; ++i) EXPECT(bins[i] == kCount / 8);
  EXPECT(sum == 499500);
}

static void ReductionAndLock(void) {
  long sum = 0;
#pragma omp target teams distribute parallel for reduction(+ : sum)
  for (int i = 0; i < 10 * kCount; ++i) sum += i;
  EXPECT(sum == 49995000);

  // Unless it is volatile, Clang 19 loads this before taking the lock.
  volatile int entries = 0;
#pragma omp target teams distribute parallel for map(entries) num_teams(3)
  for (int i = 0; i < kCount; ++i) {
#pragma omp critical
    ++entries;
  }
  EXPECT(entries == kCount);
}

int main(void) {
  LargeArrayAndGlobal();
  SerialCodeAroundParallelRegions();
  Atomics();
  ReductionAndLock();
  return 0;
}
