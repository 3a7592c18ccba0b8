// Solves Poisson's equation on a 4 by 4 grid by conjugate gradients.

#include <math.h>

#include "corpus/check.h"

enum { kSide = 4, kSize = kSide * kSide, kMostIterations = 10 };

static void laplacian(const double* in, double* out) {
#pragma omp target teams distribute parallel for
  for (int i = 0; i < kSize; ++i) {
    double value = 4 * in[i];
    if (i % kSide > 0) value -= in[i - 1];
    if (i % kSide < kSide - 1) value -= in[i + 1];
    if (i >= kSide) value -= in[i - kSide];
    if (i < kSize - kSide) value -= in[i + kSide];
    out[i] = value;
  }
}

// One partial sum for each row, so that the geometry cannot change the order.
static double dot(const double* a, const double* b) {
  double rows[kSide] = {0};
#pragma omp target teams distribute parallel for map(rows)
  for (int row = 0; row < kSide; ++row) {
    for (int i = row * kSide; i < (row + 1) * kSide; ++i)
      rows[row] += a[i] * b[i];
  }
  double sum = 0;
  for (int row = 0; row < kSide; ++row) sum += rows[row];
  return sum;
}

static void combine(double a, const double* x, double b, double* y) {
#pragma omp target teams distribute parallel for
  for (int i = 0; i < kSize; ++i) y[i] = a * x[i] + b * y[i];
}

int main(void) {
  static double x[kSize], residual[kSize], direction[kSize], product[kSize];
  for (int i = 0; i < kSize; ++i) residual[i] = direction[i] = 1;
#pragma omp target data map(x) map(to : residual, direction, product)
  {
    double norm = dot(residual, residual);
    for (int iteration = 0; norm > 1e-24; ++iteration) {
      CHECK(iteration < kMostIterations);
      laplacian(direction, product);
      const double step = norm / dot(direction, product);
      combine(step, direction, 1, x);
      combine(-step, product, 1, residual);
      const double next_norm = dot(residual, residual);
      combine(1, residual, next_norm / norm, direction);
      norm = next_norm;
    }
  }
  // By symmetry there are three unknowns: a corner, an edge and the middle.
  CHECK(fabs(x[0] - 5.0 / 6) < 1e-12);
  CHECK(fabs(x[1] - 7.0 / 6) < 1e-12);
  CHECK(fabs(x[kSide + 1] - 5.0 / 3) < 1e-12);
  return 0;
}
