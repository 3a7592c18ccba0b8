// Kernels for `omprr tune`. The argument chooses one.
#include <omp.h>
#include <string.h>

#ifndef CLAUSES
#define CLAUSES
#endif

enum { kSize = 512 };

static int counts[kSize];

// It is wrong unless its inputs are restored for each run.
static void increment(void) {
#pragma omp target teams distribute parallel for CLAUSES
  for (int i = 0; i < kSize; ++i) counts[i] += i;
}

#pragma omp declare target
__attribute__((optnone, noinline)) void unknown_effect(void) {
  void (*volatile call)(void) = 0;
  if (call != 0) call();
}
#pragma omp end declare target

// On a GPU, its main thread has a warp of its own.
static void generic(void) {
#pragma omp target teams CLAUSES
  {
    unknown_effect();
#pragma omp distribute parallel for
    for (int i = 0; i < kSize; ++i) counts[i] += i;
  }
}

// Right with one team, or after the edit with two.
static void sees_teams(void) {
#pragma omp target teams distribute parallel for
  for (int i = 0; i < kSize; ++i) {
#ifdef EDITED
    counts[i] = omp_get_num_teams();
#else
    counts[i] = omp_get_num_teams() + 1;
#endif
  }
}

static void fixed(void) {
#pragma omp target teams distribute parallel for num_teams(2) thread_limit(1)
  for (int i = 0; i < kSize; ++i) counts[i] += i;
}

static void no_teams(void) {
#pragma omp target parallel for
  for (int i = 0; i < kSize; ++i) counts[i] += i;
}

static void no_threads(void) {
#pragma omp target teams distribute
  for (int i = 0; i < kSize; ++i) counts[i] += i;
}

static void changes_nothing(void) {
#pragma omp target teams distribute parallel for
  for (int i = 0; i < kSize; ++i) counts[i] = 0;
}

static void rounds(void) {
  float sum = 0;
#pragma omp target teams distribute parallel for reduction(+ : sum)
  for (int i = 0; i < kSize; ++i) sum += i == 0 ? 0x1p24f : 1;
}

static void nested(void) {
#pragma omp parallel num_threads(3)
#pragma omp master
  no_teams();
}

int main(int argc, char** argv) {
#define MODE(function) \
  if (argc > 1 && strcmp(argv[1], #function) == 0) function()
  MODE(increment);
  MODE(generic);
  MODE(sees_teams);
  MODE(fixed);
  MODE(no_teams);
  MODE(no_threads);
  MODE(changes_nothing);
  MODE(rounds);
  MODE(nested);
  return 0;
}
