// A seven-point Laplacian of a quadratic, which is constant.

#include "corpus/check.h"

enum { kN = 12 };

int main(void) {
  static float field[kN][kN][kN], laplacian[kN][kN][kN];
  for (int z = 0; z < kN; ++z) {
    for (int y = 0; y < kN; ++y) {
      for (int x = 0; x < kN; ++x)
        field[z][y][x] = x * x + 2 * y * y + 3 * z * z;
    }
  }
#pragma omp target teams distribute parallel for collapse(3) map(to : field) \
    map(tofrom : laplacian)
  for (int z = 1; z < kN - 1; ++z) {
    for (int y = 1; y < kN - 1; ++y) {
      for (int x = 1; x < kN - 1; ++x) {
        laplacian[z][y][x] = field[z][y][x - 1] + field[z][y][x + 1] +
                             field[z][y - 1][x] + field[z][y + 1][x] +
                             field[z - 1][y][x] + field[z + 1][y][x] -
                             6 * field[z][y][x];
      }
    }
  }
  for (int i = 1; i < kN - 1; ++i) CHECK(laplacian[i][kN - 1 - i][i] == 12);
  CHECK(laplacian[0][0][0] == 0);
  return 0;
}
