// Programs whose data changes with every launch, as users' does.
// Usage: solvers stream|stencil BYTES LAUNCHES, with the bytes of one array.
// Each prints the seconds that its launches took, and the bytes that they
// reach.

#include <omp.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#ifdef UNIFIED
#pragma omp requires unified_shared_memory
#endif

static double* random_field(size_t n) {
  static uint64_t state = 1;
  double* field = malloc(n * sizeof(*field));
  if (field == NULL) abort();
  for (size_t i = 0; i < n; ++i) {
    state = state * 6364136223846793005 + 1442695040888963407;
    field[i] = (state >> 11) * 0x1p-53;
  }
#pragma omp target enter data map(to : field[ : n])
  return field;
}

// The five kernels of the STREAM family.
static void stream(size_t n, size_t launches) {
  double* a = random_field(n);
  double* b = random_field(n);
  double* c = random_field(n);
  double dot = 0;
  const double start = omp_get_wtime();
  for (size_t round = 0; round < launches / 5; ++round) {
#pragma omp target teams distribute parallel for
    for (size_t i = 0; i < n; ++i) c[i] = a[i];
#pragma omp target teams distribute parallel for
    for (size_t i = 0; i < n; ++i) b[i] = 0.4 * c[i];
#pragma omp target teams distribute parallel for
    for (size_t i = 0; i < n; ++i) c[i] = a[i] + b[i];
#pragma omp target teams distribute parallel for
    for (size_t i = 0; i < n; ++i) a[i] = b[i] + 0.4 * c[i];
#pragma omp target teams distribute parallel for reduction(+ : dot)
    for (size_t i = 0; i < n; ++i) dot += a[i] * b[i];
  }
  if (!(dot > 0)) abort();
  printf("%.9f %zu\n", omp_get_wtime() - start,
         launches / 5 * 12 * n * sizeof(double));
}

// Each launch makes one of eight fields from two others.
static void stencil(size_t n, size_t launches) {
  enum { kFields = 8, kWidth = 64 };
  double* fields[kFields];
  for (int i = 0; i < kFields; ++i) fields[i] = random_field(n);
  const double start = omp_get_wtime();
  for (size_t launch = 0; launch < launches; ++launch) {
    const double* u = fields[launch % kFields];
    const double* source = fields[(launch + 4) % kFields];
    double* next = fields[(launch + 1) % kFields];
#pragma omp target teams distribute parallel for
    for (size_t i = kWidth; i < n - kWidth; ++i) {
      next[i] = 0.2 * (u[i - 1] + u[i + 1] + u[i - kWidth] + u[i + kWidth] +
                       source[i]);
    }
  }
  printf("%.9f %zu\n", omp_get_wtime() - start,
         launches * 3 * n * sizeof(double));
}

int main(int argc, char** argv) {
  if (argc != 4) {
    fputs("usage: solvers stream|stencil BYTES LAUNCHES\n", stderr);
    return 2;
  }
  const size_t n = strtoull(argv[2], NULL, 10) / sizeof(double);
  (strcmp(argv[1], "stream") == 0 ? stream : stencil)(
      n, strtoull(argv[3], NULL, 10));
  return 0;
}
