// A kernel whose operands an edit swaps, and one with state in its image.
#include <stdio.h>

enum { kSize = 64 };

#ifndef STEP
#define STEP 1
#endif
#ifndef FIRST_SCALE
#define FIRST_SCALE 3
#endif

static void subtract(const float* a, const float* b, float* c) {
#pragma omp target teams distribute parallel for map( \
        to : a[ : kSize], b[ : kSize]) map(c[ : kSize])
  for (int i = 0; i < kSize; ++i) {
#ifdef EDITED
    c[i] = b[i] - a[i];
#else
    c[i] = a[i] - b[i];
#endif
  }
}

// Clang 19 cannot give a static local debug information for NVIDIA.
#ifndef STATELESS
#pragma omp begin declare target
int scale = FIRST_SCALE;

// libomptarget checks the size that omprr works out for each of these.
static int next(int at) {
  static int counter;
  static struct {
    char tag;
    double sum;
    short last;
  } padded[3];
  static struct __attribute__((packed)) {
    char tag;
    long sum;
  } packed[3];
  typedef float Triple __attribute__((ext_vector_type(3)));
  static Triple vectors[3];
  static const int primes[] = {2, 3, 5};
  static const int* chosen[3];
  const int earlier = chosen[at] == NULL ? 0 : *chosen[at];
  chosen[at] = &primes[at];
  padded[at].sum += 2;
  packed[at].sum += 3;
  vectors[at].y += 4;
  if (counter > 100) return 0;
  counter += STEP;
  return (int)(padded[at].sum + packed[at].sum + vectors[at].y) + earlier;
}
#pragma omp end declare target

static int count(int at) {
  int result = 0;
#pragma omp target map(result)
  result = scale * next(at);
  return result;
}
#endif

int main(void) {
  float a[kSize], b[kSize], c[kSize] = {0};
  for (int i = 0; i < kSize; ++i) a[i] = i, b[i] = 0;
  subtract(a, b, c);
  printf("%g\n", c[5]);
#ifndef STATELESS
  printf("%d\n", count(1));
  printf("%d\n", count(1));
#endif
  subtract(a, b, c);  // Changes nothing.
  return 0;
}
