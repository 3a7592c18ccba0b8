// Opens a library, and prints its answer.
#include <dlfcn.h>
#include <stdio.h>

#include "corpus/check.h"

#ifdef UNIFIED
#pragma omp requires unified_shared_memory
#endif

int main(int argc, char** argv) {
  CHECK(argc == 2);
#ifdef UNIFIED
#pragma omp target
  {
  }
#endif
  void* library = dlopen(argv[1], RTLD_NOW);
  CHECK(library != NULL);
  printf("%d\n", ((int (*)(int))dlsym(library, "answer"))(1));
  return 0;
}
