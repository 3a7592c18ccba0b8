// A dense product of variable-length arrays, whose bounds become parameters.

#include "corpus/check.h"

static void multiply(int rows, int inner, int columns, double a[rows][inner],
                     double b[inner][columns], double c[rows][columns]) {
#pragma omp target teams distribute parallel for collapse(2) \
    map(to : a[0 : rows], b[0 : inner]) map(from : c[0 : rows])
  for (int i = 0; i < rows; ++i) {
    for (int j = 0; j < columns; ++j) {
      double sum = 0;
      for (int k = 0; k < inner; ++k) sum += a[i][k] * b[k][j];
      c[i][j] = sum;
    }
  }
}

int main(void) {
  enum { kRows = 20, kInner = 16, kColumns = 24 };
  static double a[kRows][kInner], b[kInner][kColumns], c[kRows][kColumns];
  for (int k = 0; k < kInner; ++k) {
    for (int i = 0; i < kRows; ++i) a[i][k] = i + 1;
    for (int j = 0; j < kColumns; ++j) b[k][j] = j + k;
  }
  multiply(kRows, kInner, kColumns, a, b, c);
  for (int i = 0; i < kRows; ++i) {
    for (int j = 0; j < kColumns; ++j) {
      CHECK(c[i][j] == (i + 1) * (kInner * j + kInner * (kInner - 1) / 2));
    }
  }
  return 0;
}
