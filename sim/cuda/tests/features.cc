// Checks one use of each thing that the OpenMP device runtime asks of a driver.

#include <math.h>
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>

#include "sim/cuda/tests/second_unit.h"

namespace {

bool TeamsReduce() {
  long sum = 0;
#pragma omp target teams distribute parallel for reduction(+ : sum)
  for (int i = 0; i < 10000; ++i) sum += i;
  return sum == 49995000;
}

// The serial parts keep it in generic mode, where workers wait for work.
bool WorkersFollowTheMainThread() {
  int wrong = 0;
#pragma omp target teams num_teams(3) reduction(+ : wrong)
  {
    int count = operations[0](2);
    int threads = 0;
#pragma omp parallel
    {
#pragma omp atomic
      ++count;
#pragma omp barrier
#pragma omp single
      threads = omp_get_num_threads();
    }
    wrong += count != 4 + threads || threads < 32;
  }
  return wrong == 0;
}

// LLVM 19's own omp_set_lock excludes nobody on NVPTX.
bool LockExcludes() {
  int count = 0;
  int lock = 0;
#pragma omp target teams distribute parallel for map(count, lock)
  for (int i = 0; i < 200; ++i) {
    while (__atomic_exchange_n(&lock, 1, __ATOMIC_RELAXED) != 0) {
    }
    volatile int* shared = &count;
    *shared = *shared + 1;
    __atomic_exchange_n(&lock, 0, __ATOMIC_RELAXED);
  }
  return count == 200;
}

bool UnitsLink() {
  bool right = false;
#pragma omp target map(from : right)
  {
    const Triple turned = Rotate({'a', 2.5, {1, 2, 3}}, NextTicket());
    right = turned.small == 'a' && turned.middle == 2.5 &&
            turned.rest[0] == 2 && NextTicket() == 101 && *third_prime == 5 &&
            constructed == 42;
  }
  int results[2];
#pragma omp target parallel for map(from : results)
  for (int i = 0; i < 2; ++i) results[i] = operations[i](6);
  return right && results[0] == 36 && results[1] == -6;
}

bool HeapOutlastsALaunch() {
  int* block = nullptr;
  int value = 0;
#pragma omp target map(from : block)
  {
    block = static_cast<int*>(malloc(sizeof(int)));
    *block = 17;
  }
#pragma omp target is_device_ptr(block) map(from : value)
  {
    value = *block;
    free(block);
  }
  return value == 17;
}

#pragma omp begin declare target
// A large angle takes libdevice's slow path, which adds with carries.
double Mixture(double x) {
  return sin(x * 0x1p60) + log(x) + pow(x, 1.5) + expf(1 / x) + fmod(x, 0.3);
}
#pragma omp end declare target

bool MathsIsClose() {
  double results[40];
#pragma omp target teams distribute parallel for map(from : results) nowait
  for (int i = 0; i < 40; ++i) results[i] = Mixture(i + 1);
#pragma omp taskwait
  for (int i = 0; i < 40; ++i) {
    if (!(fabs(results[i] - Mixture(i + 1)) < 1e-6)) return false;
  }
  return true;
}

}  // namespace

int main() {
#pragma omp target
  printf("%s says %d %ld %#x %5.2f %.3s %c 100%%\n",
         omp_is_initial_device() ? "host" : "device", -7, 12345678901, 42, 2.5,
         "abcdef", 'z');

  int failures = 0;
  const auto check = [&](const char* name, bool passed) {
    if (!passed) printf("%s failed\n", name);
    failures += !passed;
  };
  check("TeamsReduce", TeamsReduce());
  check("WorkersFollowTheMainThread", WorkersFollowTheMainThread());
  check("LockExcludes", LockExcludes());
  check("UnitsLink", UnitsLink());
  check("HeapOutlastsALaunch", HeapOutlastsALaunch());
  check("MathsIsClose", MathsIsClose());
  return failures;
}
