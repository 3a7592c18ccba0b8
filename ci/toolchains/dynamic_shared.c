// Asks for BYTES of memory for each team, with OpenMP 6.1's fallbacks.
#include <omp.h>
#include <stdio.h>

enum { kTeams = 3 };

int main(void) {
  long sizes[kTeams] = {0}, seen[kTeams] = {0};
#pragma omp target teams num_teams(kTeams) \
    dyn_groupprivate(fallback(FALLBACK) : BYTES) map(sizes, seen)
  {
    const int team = omp_get_team_num();
    volatile long* memory = omp_get_dyn_gprivate_ptr(0, omp_access_cgroup);
    sizes[team] = omp_get_dyn_gprivate_size(omp_access_cgroup);
    if (sizes[team] > 0) {
      memory[sizes[team] / sizeof(long) - 1] = team + 1;
      seen[team] = memory[sizes[team] / sizeof(long) - 1];
    }
    seen[team] +=
        100 * (long)omp_get_dyn_gprivate_memspace(omp_access_cgroup) + 10;
  }
  printf("%ld\n", sizes[2]);
}
