// Heat spreads from one cell of a plate, by a five-point stencil.

#include "corpus/check.h"

enum { kSide = 48, kCells = kSide * kSide, kSteps = 5 };

#ifndef DIFFUSION  // The demo plants a change here.
#define DIFFUSION 0.125
#endif

static void diffuse(const double* old, double* next) {
#pragma omp target teams distribute parallel for collapse(2)
  for (int y = 1; y < kSide - 1; ++y) {
    for (int x = 1; x < kSide - 1; ++x) {
      const int i = y * kSide + x;
      const double around =
          old[i - 1] + old[i + 1] + old[i - kSide] + old[i + kSide];
      next[i] = old[i] + DIFFUSION * (around - 4 * old[i]);
    }
  }
}

static double total_heat(const double* plate) {
  double total = 0;
#pragma omp target teams distribute parallel for reduction(+ : total)
  for (int i = 0; i < kCells; ++i) total += plate[i];
  return total;
}

int main(void) {
  static double plates[2][kCells];
  double* now = plates[0];
  double* next = plates[1];
  now[kCells / 2 + kSide / 2] = 1024;
#pragma omp target enter data map(to : now[0 : kCells], next[0 : kCells])
  for (int step = 0; step < kSteps; ++step) {
    diffuse(now, next);
    double* const done = now;
    now = next;
    next = done;
  }
  // No heat has reached the edge, and every value is a binary fraction.
  const double total = total_heat(now);
  CHECK(total == 1024);
  printf("total heat after %d steps: %g\n", kSteps, total);
  return 0;
}
