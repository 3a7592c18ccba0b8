// Kernels whose outputs depend on how many teams and threads they were given.

#include <omp.h>

#include "corpus/check.h"

enum { kSize = 600 };

int main(void) {
  int owners[kSize];
#pragma omp target teams distribute parallel for map(from : owners)
  for (int i = 0; i < kSize; ++i)
    owners[i] = 1000 * omp_get_team_num() + omp_get_thread_num();
  CHECK(owners[0] == 0);

  int teams = 2;
  int counts[2] = {0};
#pragma omp target teams num_teams(teams) thread_limit(3) map(counts)
#pragma omp parallel
#pragma omp master
  counts[omp_get_team_num()] = omp_get_num_threads();
  CHECK(counts[0] >= 1 && counts[0] <= 3);

  // On the CPU a kernel inherits this.
  omp_set_num_threads(5);
  int threads = 0;
#pragma omp target parallel map(threads)
#pragma omp master
  threads = omp_get_num_threads();
  CHECK(threads >= 1);
  return 0;
}
