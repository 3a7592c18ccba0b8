// Launches that change nothing, though their kernels could. Usage: idle MODE

#include <math.h>
#include <string.h>

enum { kSize = 64 };
static double u[kSize], flux[kSize];
static int order[kSize];

static void update(void) {
#pragma omp target teams distribute parallel for map(u, flux, order)
  for (int i = 0; i < kSize; ++i) u[i] += flux[order[i]] * (3100.7 + EDIT);
}

static void scale(double factor) {
#pragma omp target teams distribute parallel for map(u)
  for (int i = 0; i < kSize; ++i) u[i] = u[i] * factor + EDIT * (factor - 1);
}

// Only a value of the other sign shows it.
static void clamp(void) {
#pragma omp target teams distribute parallel for map(u)
  for (int i = 0; i < kSize; ++i) {
    if (u[i] < 0) u[i] = EDIT;
  }
}

// Any flux but zero makes a NaN.
static void fragile(void) {
#pragma omp target teams distribute parallel for map(u, flux)
  for (int i = 0; i < kSize; ++i) u[i] = 3 + sqrt(-flux[i] * flux[i]);
}

static void integers(void) {
#pragma omp target teams distribute parallel for map(order)
  for (int i = 0; i < kSize; ++i) order[i] %= kSize;
}

static void empty(int count) {
#pragma omp target teams distribute parallel for map(u)
  for (int i = 0; i < count; ++i) u[i] = 0;
}

int main(int argc, char** argv) {
  for (int i = 0; i < kSize; ++i) {
    u[i] = 3;
    order[i] = kSize - 1 - i;
  }
  if (strcmp(argv[1], "update") == 0) update();
  if (strcmp(argv[1], "scale") == 0) scale(argc - 1);
  if (strcmp(argv[1], "clamp") == 0) clamp();
  if (strcmp(argv[1], "fragile") == 0) fragile();
  if (strcmp(argv[1], "integers") == 0) integers();
  if (strcmp(argv[1], "empty") == 0) empty(argc - 2);
  return 0;
}
