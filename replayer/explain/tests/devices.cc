// Kernels that give other results on a GPU than on the CPU.
// NOLINTBEGIN(modernize-loop-convert): kernels index their arrays.
#include <omp.h>

#include <cmath>
#include <complex>

double Weigh(double x, double y);

namespace {

constexpr int kSize = 384;
double x[kSize];

void Reset() {
  for (int i = 0; i < kSize; ++i) x[i] = 1.0 / (i + 3);
}

template <typename Body>
void ForAll(Body body) {
#pragma omp target teams distribute parallel for map(x)
  for (int i = 0; i < kSize; ++i) x[i] = body(x[i]);
}

template <typename Real>
Real Decay(Real t) {
  const Real scaled = t * 3;
  return std::exp(-scaled);  // cause: maths_library
}

void InCallees() {
  ForAll([](double t) {
    const double decayed = Decay(t) / 2;
    return decayed - Weigh(t, t);
  });
}

void FeedsOnItself() {
#pragma omp target teams distribute parallel for map(x)
  for (int i = 0; i < kSize; ++i) {
    double v = x[i];
    for (int step = 0; step < 6; ++step) {
      v = v / 3;
      v = std::cbrt(v);  // cause: maths_library
      v = v + 0.1;
      v = v * v + 0.3;  // cause: contraction
    }
    x[i] = v;
  }
}

void Residual() {
  double r[4] = {0.1, 0.5, 0.25, 0.75};
  const double b[4] = {10, 4, 8, 4};
#pragma omp target map(r) map(to : b)
  for (int i = 0; i < 4; ++i) r[i] = r[i] * b[i] - 1;  // cause: contraction
}

void Sums() {
  double sum = 0;
  double whole = 0;
  double least = 1;
#pragma omp target teams distribute parallel for map(to : x) \
    reduction(+ : sum, whole) reduction(min : least)
  for (int i = 0; i < 100 * kSize; ++i) {
    sum += x[i % kSize];  // cause: reduction_order
    whole += i;
    if (x[i % kSize] < least) least = x[i % kSize];
  }
}

using Complex = std::complex<double>;
#pragma omp declare reduction(+ : Complex : omp_out += omp_in)

void ComplexSum() {
  static Complex roots[kSize];
  for (int i = 0; i < kSize; ++i)
    roots[i] = std::polar(1.0, i * 2 * M_PI / kSize) + Complex(0, 1);
  Complex sum = 0;
#pragma omp target teams distribute parallel for map(to : roots) \
    reduction(+ : sum)
  for (int i = 0; i < kSize; ++i) sum += roots[i];  // cause: reduction_order
}

void Product() {
  double product = 1;
  // clang-format off
#pragma omp target teams distribute parallel for reduction(* : product)  // cause: reduction_order
  // clang-format on
  for (int i = 0; i < kSize; ++i) product *= 1 + x[i];
}

void Scatter() {
  double bins[8] = {};
#pragma omp target teams distribute parallel for map(to : x) map(bins)
  for (int i = 0; i < 8 * kSize; ++i) {
#pragma omp atomic
    bins[i % 8] += x[i / 8];  // cause: atomic_order
  }
}

void Queue() {
  static int queue[4 * kSize];
  int length = 0;
#pragma omp target teams distribute parallel for map(queue, length)
  for (int id = 0; id < 4 * kSize; ++id) {
    int slot;
#pragma omp atomic capture
    slot = length++;  // cause: atomic_order
    queue[slot] = id;
  }
}

void Conversion() {
  unsigned cell[kSize];
#pragma omp target teams distribute parallel for map(to : x) map(from : cell)
  for (int i = 0; i < kSize; ++i) {
    const int fits = x[i] * 1000;
    cell[i] = fits * -0.3;  // cause: conversion
  }
}

void Threads() {
  int stride = 0;
#pragma omp target teams distribute parallel for map(stride)
  for (int i = 0; i < kSize; ++i) {
    if (i == 0) stride = omp_get_num_threads();  // cause: geometry
  }
}

void Branch() {
  int signs[kSize];
#pragma omp target teams distribute parallel for map(to : x) map(from : signs)
  for (int i = 0; i < kSize; ++i) {
    const double residual = x[i] * (i + 3) - 1;  // cause: contraction
    signs[i] = 0;
    if (residual < 0) {  // branch
      signs[i] = x[i] > 0.01 ? 1 : 2;
    }
  }
}

}  // namespace

int main() {
  for (void (*kernel)() :
       {InCallees, FeedsOnItself, Residual, Sums, ComplexSum, Product, Scatter,
        Queue, Conversion, Threads, Branch}) {
    Reset();
    kernel();
  }
}
// NOLINTEND(modernize-loop-convert)
