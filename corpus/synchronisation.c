// The right ways for threads to share data. None of them is a race.

#include "corpus/check.h"

enum { kSize = 200, kTeams = 8 };

static void worksharing(void) {
  int a[kSize] = {0};
  int b[kSize] = {0};
#pragma omp target parallel num_threads(96) map(a, b)
  {
#pragma omp single
    a[0] = 5;
#pragma omp for schedule(dynamic, 3)
    for (int i = 1; i < kSize; ++i) a[i] = a[0] + i;
#pragma omp sections
    {
#pragma omp section
      b[0] = a[7];
#pragma omp section
      b[1] = a[9];
    }
#pragma omp for schedule(guided)
    for (int i = 2; i < kSize; ++i) b[i] = b[0] + b[1];
  }
  CHECK(a[kSize - 1] == kSize + 4 && b[kSize - 1] == 26);
}

// On a GPU, these are loops of compare-and-swap. Every order gives one result.
static void atomics_without_an_instruction(void) {
  double most = 0;
  double count = 0;
#pragma omp target teams distribute parallel for map(most, count)
  for (int i = 0; i < kSize; ++i) {
    const double value = i;
#pragma omp atomic compare
    most = most < value ? value : most;
#pragma omp atomic
    count += 1;
  }
  CHECK(most == kSize - 1 && count == kSize);
}

static void last_team_adds_up(void) {
  int parts[kTeams] = {0};
  int arrived = 0;
  int total = 0;
#pragma omp target teams distribute num_teams(kTeams) map(parts, arrived, total)
  for (int team = 0; team < kTeams; ++team) {
    parts[team] = 3;
    int before = 0;
    // For NVIDIA, Clang 19 drops the fences of an `acq_rel` clause.
#pragma omp flush
#pragma omp atomic capture
    before = arrived++;
#pragma omp flush
    for (int i = 0; before == kTeams - 1 && i < kTeams; ++i) total += parts[i];
  }
  CHECK(total == 3 * kTeams);
}

int main(void) {
  worksharing();
  atomics_without_an_instruction();
  last_team_adds_up();
  return 0;
}
