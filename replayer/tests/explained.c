// Each kernel differs between two builds, or two devices, in one known way.
#include <math.h>
#include <stdlib.h>

#ifdef EDITED
#define EDIT(before, after) after
#else
#define EDIT(before, after) before
#endif

enum { kSize = 32 };

static float x[kSize], y[kSize];

static void exact(void) {
#pragma omp target map(to : x) map(from : y)
  for (int i = 0; i < kSize; ++i) y[i] = 2 * x[i];
}

// A GPU fuses this. The CPU, at its default level, cannot.
static void fused(void) {
#pragma omp target map(to : x) map(from : y)
  for (int i = 0; i < kSize; ++i) y[i] = x[i] * x[i] + 0.3f;
}

static void nan_bits(void) {
#pragma omp target map(y)
  y[1] = EDIT(NAN, -NAN);
}

static void overflows(void) {
#pragma omp target map(y)
  y[2] = EDIT(1, INFINITY);
}

// Runs 1,000 steps. From step 400 the kernel, or else the host, depends on
// something that the two runs need not share.
static void march(int host_shift) {
  static struct {
    float* values;
    float scale;
  } state = {x, 0.5f};
  float scratch[kSize];
#pragma omp target data map(state, state.values[0 : kSize]) map(alloc : scratch)
  for (int step = 1; step <= 1000; ++step) {
    const float offset = step >= 400 ? 0.3f + host_shift : 0;
#pragma omp target
    for (int i = 0; i < kSize; ++i) {
      scratch[i / 2] = (float)step;
      state.values[i] = (i + 1.1f) * (state.scale + 0.1f) + offset;
    }
  }
}

int main(int argc, char** argv) {
  for (int i = 0; i < kSize; ++i) x[i] = 1.1f + i / 7.0f;
  if (argc > 1) {
    march(atoi(argv[1]));
    return 0;
  }
  exact();
  fused();
  nan_bits();
  overflows();
  if (getenv("ABORT") != NULL) abort();
  return 0;
}
