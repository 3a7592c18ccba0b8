// Kernels whose code does not change, and whose verdicts are easy to get wrong.
// The argument chooses one.
#include <math.h>
#include <omp.h>
#include <stdint.h>
#include <string.h>

enum { kSize = 64 };

static void padding(void) {
  struct particle {
    double x;
    int id;
    unsigned flag : 3;
  } particles[kSize];
#pragma omp target teams distribute parallel for map(from : particles)
  for (int i = 0; i < kSize; ++i) {
    struct particle one;
    // What a stack happens to hold differs between devices.
    __builtin_memset(&one, omp_get_num_procs() + (int)(uintptr_t)&one / 16,
                     sizeof(one));
    one.x = i;
    one.id = i;
    one.flag = i;
    __builtin_memcpy(&particles[i], &one, sizeof(one));
  }
}

static double horner(double x, int n) {
  double c[10] = {1.5, 2.25, 3.125, 4.5, 5.75, 6.5, 7.25, 8.5, 9.125, 10.5};
  double sum = 0;
  for (int k = 0; k < n; ++k) sum += c[k] * x;
  return sum;
}

static void local_array(void) {
  static double y[kSize];
#pragma omp target teams distribute parallel for map(from : y)
  for (int i = 0; i < kSize; ++i) y[i] = horner(i, i % 11);
}

static void overread(void) {
  static double x[100], y[100];
#pragma omp target teams distribute parallel for map(to : x) map(from : y)
  for (int i = 0; i < 100; ++i) y[i] = x[i + 1] + 1;
}

static void square_root(void) {
  float x = 1.5f;
#pragma omp target map(x)
  x = sqrtf(x);
}

static void fusion(void) {
  double a = 1 + 0x1p-27, c = -(1 + 0x1p-26), y[2] = {7, 7};
  int both = 1;
#pragma omp target map(to : a, c, both) map(y)
  {
    const double product = a * a;
    y[1] = product - c;
    if (both) y[0] = product + c;
  }
}

static void division(void) {
  int y[2] = {1000003, 97};
#pragma omp target map(y)
  y[0] /= y[1];
}

static void wide_sum(void) {
  const int n = 130000;
  double mass = 0, energy = 0;
#pragma omp target teams distribute parallel for reduction(+ : mass, energy)
  for (int i = 0; i < n; ++i) {
    mass += 100.0 / n;
    energy += 1.0 / (i % 977 + 3);
  }
}

static void hashes_address(void) {
  uintptr_t y[1] = {0};
#pragma omp target map(y)
  y[0] = (uintptr_t)y * 2654435761u;
}

int main(int argc, char** argv) {
#define MODE(name) \
  if (argc > 1 && strcmp(argv[1], #name) == 0) return name(), 0
  MODE(padding);
  MODE(local_array);
  MODE(overread);
  MODE(square_root);
  MODE(fusion);
  MODE(division);
  MODE(wide_sum);
  MODE(hashes_address);
  return 1;
}
