// Prints sums whose bits depend on their order, from fewer teams than LLVM's
// reduction has slots, and from more.
#include <stdio.h>

int main(void) {
  const int team_counts[] = {300, 2500};
  for (int run = 0; run < 2; ++run) {
    const int count = 32 * team_counts[run];
    double sum = 0;
#pragma omp target teams distribute parallel for reduction(+ : sum) \
    num_teams(team_counts[run]) thread_limit(32)
    for (int i = 0; i < count; ++i) sum += 1.0 / (i % 977 + 3);
    printf("%a\n", sum);
  }
}
