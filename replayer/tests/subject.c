// Kernels to record. A second build, with EDITED, changes each in its own way.
#include <stdio.h>

#ifdef EDITED
#define EDIT(before, after) after
#else
#define EDIT(before, after) before
#endif

enum { kSize = 64 };

static double a[kSize], b[kSize], c[kSize];

struct Pair {
  EDIT(int first; int second;, int second; int first;)
};

#pragma omp declare target
int tally;
double bias = EDIT(1, 2);
double gain = 3;

static int next_ticket(void) {
  static int ticket;
  return ticket += 3;
}

static int next_token(void) {
  static int token;
#ifdef NEW_STATIC
  static volatile int extra;
  token += extra;
#endif
  return token += EDIT(1, 2);
}

static int first_word(const char* text) { return text[0]; }
int (*reader)(const char*) = first_word;
#pragma omp end declare target

static void changed(void) {
#pragma omp target teams distribute parallel for map(to : a) map(c[8 : 32])
  for (int i = 8; i < 40; ++i) c[i] = gain * a[i] + EDIT(0, (i / 10 == 2));
}

static void swapped(void) {
#pragma omp target teams distribute parallel for
  for (int i = 0; i < kSize; ++i) c[i] = EDIT(a[i] - b[i], b[i] - a[i]);
}

static void reordered(double x, double y) {
#pragma omp target teams distribute parallel for
  for (int i = 0; i < kSize; ++i) {
    c[i] = EDIT(x * a[i] + y * b[i], y * b[i] + x * a[i]);
  }
}

static void counts(void) {
#pragma omp target
  tally += EDIT(5, 6);
}

static void biased(void) {
#pragma omp target
  c[0] = bias + 100;
}

static void fills(void) {
#pragma omp target teams distribute parallel for
  for (int i = 0; i < EDIT(kSize, kSize / 2); ++i) c[i] = 7;
}

static void laid_out(struct Pair pair) {
#pragma omp target
  c[1] = EDIT(pair.first - pair.second, pair.second - pair.first);
}

static void uses_more(double x) {
  (void)x;
#pragma omp target
  c[2] = EDIT(-1, x);
}

static void tickets(void) {
#pragma omp target
  c[3] = next_ticket();
}

static void tokens(void) {
#pragma omp target
  c[4] = next_token();
}

static void calls(void) {
#pragma omp target
  c[5] = reader("x");
}

static void gains_sibling(void) {
#ifdef EDITED
#pragma omp target
  c[6] = -6;
#endif
#pragma omp target
  c[6] = 6;
}

#define TWO_ON_ONE_LINE(x, y)       \
  _Pragma("omp target") c[7] = (x); \
  _Pragma("omp target") c[7] = (y)

static void twins(void) { TWO_ON_ONE_LINE(70, EDIT(71, 72)); }

#ifdef EDITED
#line 500
#endif
static void moves(void) {
#pragma omp target
  c[8] = 8;
}

int main(void) {
  for (int i = 0; i < kSize; ++i) a[i] = i + 1, b[i] = 3 * i;
  changed();
  swapped();
  reordered(2, 5);
  counts();
  biased();
  fills();
  fills();
  laid_out((struct Pair){.first = 9, .second = 4});
  uses_more(-1);
  for (int i = 0; i < 2; ++i) tickets(), tokens();
  calls();
  gains_sibling();
  twins();
  moves();
  printf("%g\n", c[8]);
  return 0;
}
