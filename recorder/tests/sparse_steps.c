// Each launch changes two words of a large field of noise.
// Usage: sparse_steps BYTES LAUNCHES

#include <stdlib.h>

int main(int argc, char** argv) {
  if (argc != 3) return 2;
  const size_t n = strtoul(argv[1], NULL, 10) / sizeof(double) - 40;
  double* field = malloc(n * sizeof(*field));
  for (size_t i = 0; i < n; ++i) field[i] = drand48();
#pragma omp target enter data map(to : field[ : n])
  for (long step = 0; step < strtol(argv[2], NULL, 10); ++step) {
#pragma omp target
    {
      field[step] += 1;
      field[n - 1] += field[step];
#ifdef EDITED
      field[step == 1 ? 100001 : n + 20] = 0;
#endif
    }
  }
  free(field);
  return 0;
}
