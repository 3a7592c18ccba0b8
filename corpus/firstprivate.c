// Private copies: scalars of each size, a small struct and a large array.

#include "corpus/check.h"

struct Range {
  int first;
  int last;
  double step;
};

int main(void) {
  char letter = 'a';
  short offset = -3;
  float factor = 0.5f;
  long big = 1L << 40;
  struct Range range = {2, 6, 0.25};
  int table[600];
  int scratch[4] = {0};
  double out[8] = {0};
  for (int i = 0; i < 600; ++i) table[i] = i;
#pragma omp target firstprivate(range, table) private(scratch) map(out)
  {
    scratch[0] = letter + offset;
    for (int i = range.first; i < range.last; ++i) {
      table[599 - i] += scratch[0];
      out[i] = table[599 - i] * factor + range.step + (double)big;
    }
    range.step = 0;
  }
  CHECK(out[2] == (597 + 94) * 0.5 + 0.25 + (double)big && out[6] == 0);
  CHECK(table[597] == 597 && range.step == 0.25 && scratch[0] == 0);
  return 0;
}
