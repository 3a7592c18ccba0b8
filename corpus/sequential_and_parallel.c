// Each team works alone between its parallel loops, and shares a local array
// with them: the generic execution mode of a GPU.

#include "corpus/check.h"

enum { kRows = 6, kColumns = 40 };

int main(void) {
  int totals[kRows];
#pragma omp target teams distribute num_teams(3) map(from : totals)
  for (int row = 0; row < kRows; ++row) {
    int squares[kColumns];
#pragma omp parallel for
    for (int i = 0; i < kColumns; ++i) squares[i] = (row + i) * (row + i);
    for (int i = 1; i < kColumns; ++i) squares[i] += squares[i - 1];
    int total = 0;
#pragma omp parallel for reduction(+ : total)
    for (int i = 0; i < kColumns; ++i) total += squares[i] % 10;
    totals[row] = total;
  }
  for (int row = 0; row < kRows; ++row) {
    int running = 0;
    int expected = 0;
    for (int i = 0; i < kColumns; ++i) {
      running += (row + i) * (row + i);
      expected += running % 10;
    }
    CHECK(totals[row] == expected);
  }
  return 0;
}
