// Kernels for `omprr explain` and `omprr replay --sanitize`.
// Usage: numerics NAME SIZE ROUNDS
#include <math.h>
#include <stdlib.h>
#include <string.h>

// Bound by memory, with a sum.
static void stencil(const double* x, double* y, long size, long rounds) {
  double norm = 0;
#pragma omp target teams distribute parallel for map(to : x[0 : size]) \
    map(y[0 : size]) reduction(+ : norm)
  for (long i = 1; i < size - 1; ++i) {
    for (long round = 0; round < rounds; ++round)
      y[i] += 0.13 * (x[i - 1] + x[i + 1] - 2.1 * x[i]);
    norm += y[i] * y[i];
  }
}

// Bound by maths calls, each with operands of its own.
static void spectrum(const double* x, double* y, long size, long rounds) {
#pragma omp target teams distribute parallel for map(to : x[0 : size]) \
    map(y[0 : size])
  for (long i = 0; i < size; ++i) {
    for (long mode = 1; mode <= 2 * rounds; ++mode)
      y[i] += exp(-x[i] * mode) * cos(x[i] * mode + 0.3);
  }
}

// Bound by arithmetic.
static void forces(const double* x, double* y, long size, long rounds) {
#pragma omp target teams distribute parallel for map(to : x[0 : size]) \
    map(y[0 : size])
  for (long i = 0; i < size; ++i) {
    double force = 0;
    for (long j = 0; j < 32 * rounds && j < size; ++j) {
      const double distance = x[j] - x[i];
      const double squared = distance * distance + 0.01;
      if (squared < 0.5) force += distance * (1.5 - 0.7 * squared) / squared;
    }
    y[i] = force;
  }
}

// Atomic additions to scattered counts, from an array of bytes.
static void histogram(const double* x, double* y, long size, long rounds) {
  const unsigned char* pixels = (const unsigned char*)x;
  int* counts = (int*)y;
#pragma omp target teams distribute parallel for map( \
        to : pixels[0 : size * 8]) map(counts[0 : size * 2])
  for (long i = 0; i < size * 8; ++i) {
#pragma omp atomic
    counts[i / 512 * 128 % (size * 2 - 128) + pixels[i] / 2] += (int)rounds;
  }
}

int main(int argc, char** argv) {
  if (argc != 4) return 2;
  const long size = atol(argv[2]);
  double* x = malloc(2 * size * sizeof(double));
  for (long i = 0; i < 2 * size; ++i) x[i] = drand48();
  (strcmp(argv[1], "stencil") == 0     ? stencil
   : strcmp(argv[1], "histogram") == 0 ? histogram
   : strcmp(argv[1], "spectrum") == 0
       ? spectrum
       : forces)(x, x + size, size, atol(argv[3]));
  free(x);
}
