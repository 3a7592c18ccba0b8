// Factors a matrix in place, with one launch for each column.

#include "corpus/check.h"

enum { kN = 10 };

int main(void) {
  // The product of two triangles of ones.
  double m[kN][kN];
  for (int i = 0; i < kN; ++i) {
    for (int j = 0; j < kN; ++j) m[i][j] = 1 + (i < j ? i : j);
  }
#pragma omp target data map(m)
  for (int k = 0; k < kN - 1; ++k) {
#pragma omp target teams distribute parallel for
    for (int i = k + 1; i < kN; ++i) {
      m[i][k] /= m[k][k];
      for (int j = k + 1; j < kN; ++j) m[i][j] -= m[i][k] * m[k][j];
    }
  }
  for (int i = 0; i < kN; ++i) {
    for (int j = 0; j < kN; ++j) CHECK(m[i][j] == 1);
  }
  return 0;
}
