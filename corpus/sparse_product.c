// A sparse matrix in compressed rows, times a vector.

#include "corpus/check.h"

enum { kRows = 1000 };

int main(void) {
  static int starts[kRows + 1], columns[3 * kRows];
  static double values[3 * kRows], x[kRows], y[kRows];
  int count = 0;
  for (int row = 0; row < kRows; ++row) {
    for (int k = 0; k <= row % 3; ++k) {
      columns[count] = (7 * row + 13 * k) % kRows;
      values[count++] = k + 0.5;
    }
    starts[row + 1] = count;
    x[row] = row;
  }
#pragma omp target teams distribute parallel for map( \
        to : starts, columns[0 : count], values[0 : count], x) map(from : y)
  for (int row = 0; row < kRows; ++row) {
    double sum = 0;
    for (int k = starts[row]; k < starts[row + 1]; ++k)
      sum += values[k] * x[columns[k]];
    y[row] = sum;
  }
  for (int row = 0; row < kRows; ++row) {
    double expected = 0;
    for (int k = 0; k <= row % 3; ++k)
      expected += (k + 0.5) * ((7 * row + 13 * k) % kRows);
    CHECK(y[row] == expected);
  }
  return 0;
}
