// User-defined mappers: nested, over an array, and of some members only.

#include "corpus/check.h"

struct Vector {
  int size;
  double* data;
};
#pragma omp declare mapper(Vector v) map(v, v.data[0 : v.size])

struct System {
  double scale;
  Vector state;
};
#pragma omp declare mapper(System s) map(s.scale, s.state)

struct Window {
  char unused[5000];
  int first;
  int* cells;
};
#pragma omp declare mapper(Window w) map(w.first, w.cells[w.first : 4])

int main() {
  static double storage[4][16];
  System system = {3, {16, storage[0]}};
#pragma omp target map(system)
  for (int i = 0; i < system.state.size; ++i)
    system.state.data[i] = system.scale * i;
  CHECK(storage[0][15] == 45 && system.state.data == storage[0]);

  Vector rows[3] = {{4, storage[1]}, {8, storage[2]}, {16, storage[3]}};
#pragma omp target enter data map(to : rows[0 : 3])
#pragma omp target teams distribute
  for (int row = 0; row < 3; ++row) {  // NOLINT(modernize-loop-convert)
    rows[row].data[rows[row].size - 1] = row + 1;
  }
#pragma omp target exit data map(from : rows[0 : 3])
  CHECK(storage[1][3] == 1 && storage[2][7] == 2 && storage[3][15] == 3);

  static int cells[4096];
  static Window window = {.first = 4000, .cells = cells};
#pragma omp target map(window)
  window.cells[window.first + 3] = 9;
  CHECK(cells[4003] == 9);
  return 0;
}
