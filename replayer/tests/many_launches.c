// Launches that print, count their threads, and depend on more than their
// inputs.

#include <omp.h>
#include <stdio.h>
#include <stdlib.h>

int main(void) {
  for (int step = 0; step < 12; ++step) {
    double sum = 0;
    int threads = 0;
#pragma omp target map(sum, threads)
    {
      // The early ones take longest.
      for (int i = 0; i < 2000 * (12 - step); ++i) sum += 1.0 / (i + 1);
      printf("step %d\n", step);
#pragma omp parallel
      if (omp_get_thread_num() == 0) threads = omp_get_num_threads();
#if !defined(__NVPTX__)
      const char* trouble = getenv("TROUBLE");
      if (trouble != NULL && step == 3) abort();
      if (trouble != NULL && step == 5) exit(0);
      if (trouble != NULL && step == 7) sum += 1;
      // The next launch must not find this.
      if (step == 9) setenv("TROUBLE", "left behind", 1);
      if (trouble != NULL && step == 10 && *trouble == 'l') sum = -1;
#endif
    }
    unsetenv("TROUBLE");
  }
  return 0;
}
