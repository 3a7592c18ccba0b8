// Makes the mistake that its argument names.

#include <assert.h>
#include <stdio.h>
#include <string.h>

int main(int argc, char** argv) {
  int n = argc;
  int total = 0;
  int values[2];
  if (strcmp(argv[1], "assert") == 0) {
#pragma omp target
    assert(n < 0);
  } else if (strcmp(argv[1], "overrun") == 0) {
#pragma omp target map(from : values)
    values[n] = 1;
  } else {
#pragma omp target teams num_teams(64) thread_limit(1) map(total)
    total += 1;
    printf("%d\n", total);
  }
}
