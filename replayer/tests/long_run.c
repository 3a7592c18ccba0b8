// Runs that part late, behind harmless rounding. Usage: long_run MODE [NUMBER]

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { kSize = 300 };
static double field[kSize], result[kSize];

// The sum's last bits depend on the device.
static double norm(void) {
  double sum = 0;
#pragma omp target teams distribute parallel for reduction(+ : sum) num_teams(1)
  for (int i = 0; i < kSize; ++i) sum += field[i] * field[i];
  return sum;
}

// From step 21 the conversion is out of range, and devices disagree.
static void limiter(int step) {
#pragma omp target teams distribute parallel for
  for (int i = 0; i < kSize; ++i)
    result[i] = (unsigned)((20.5 - step) * (field[i] + 2));
}

static void late_bug(void) {
  for (int step = 0; step < 30; ++step) {
    norm();
    limiter(step);
  }
}

static void late_nan(double last_step) {
  for (int step = 0; step < 20; ++step) {
#pragma omp target teams distribute parallel for
    for (int i = 0; i < kSize; ++i)
      result[i] = sqrt(i == 41 ? last_step - step : 1);
  }
}

struct Grid {
  float* heat;
  int* cells;
};

static void grow(struct Grid grid, float rate) {
#pragma omp target teams distribute parallel for map( \
        grid, grid.heat[0 : kSize], grid.cells[0 : kSize])
  for (int i = 0; i < kSize; ++i) {
    grid.heat[i] *= rate;
    grid.cells[i] = rate > 2 ? 7 : -1;
  }
}

static void look(const float* heat) {
#pragma omp target map(to : heat[0 : kSize])
  result[0] = heat[0] > 0;
}

static void drift(float rate) {
  static float heat[kSize];
  static int cells[kSize];
  for (int i = 0; i < kSize; ++i) heat[i] = 1 + i;
  for (int step = 0; step < 40; ++step) {
    grow((struct Grid){heat, cells}, rate);
    look(heat);
  }
}

int main(int argc, char** argv) {
  const double number = argc > 2 ? atof(argv[2]) : 0;
  for (int i = 0; i < kSize; ++i) field[i] = 1 / (i + 7.0);
#pragma omp target data map(field, result)
  {
    if (strcmp(argv[1], "late_bug") == 0) late_bug();
    if (strcmp(argv[1], "late_nan") == 0) late_nan(number);
    if (strcmp(argv[1], "drift") == 0) drift(number);
  }
  return 0;
}
