// The tests build it twice, with other flags or after an edit.
#include <math.h>

enum { kRows = 8, kColumns = 400 };

static float samples[kRows][kColumns], sums[kRows];
static double field[kColumns];

static float careful_sum(const float* x) {
  float sum = 0, lost = 0;
  for (int i = 0; i < kColumns; ++i) {
    const float term = 2 * x[i] - lost;
    const float next = sum + term;
    lost = (next - sum) - term;  // compensation
    sum = next;
  }
  return sum;
}

static void add_up(void) {
#pragma omp target teams distribute parallel for map(to : samples) map(sums)
  for (int row = 0; row < kRows; ++row)
    sums[row] = careful_sum(samples[row]) - 2e7f;
}

static void relax(void) {
#pragma omp target teams distribute parallel for map(field)
  for (int i = 0; i < kColumns; ++i) field[i] = sqrt(field[i]);

#pragma omp target teams distribute parallel for map(field)
  for (int i = 0; i < kColumns; ++i) {
    const double old = field[i];
    const double change = old * old + 0.1;  // constant
    field[i] = change / old;
  }
}

static void divide(void) {
#pragma omp target map(field)
  for (int i = 0; i < kColumns; ++i) {
    const double harmless = 1 / (1 + 1 / (field[i] - field[i]));
    const double root = sqrt(field[i] - 0.7);  // not a number
    field[i] = root + harmless;
  }
}

int main(int argc, char** argv) {
  (void)argv;
  for (int i = 0; i < kColumns; ++i) {
    for (int row = 0; row < kRows; ++row)
      samples[row][i] = i == 0 ? 1e7f : 0.3f;
    field[i] = 1.0 / (i + 3);
  }
  add_up();
  relax();
  if (argc > 1) divide();
}
