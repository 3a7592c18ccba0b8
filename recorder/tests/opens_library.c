// Knows nothing of OpenMP, like an interpreter, and opens a library twice.
#include <dlfcn.h>

#include "corpus/check.h"

int main(int argc, char** argv) {
  CHECK(argc == 2);
  for (int round = 0; round < 2; ++round) {
    void* library = dlopen(argv[1], RTLD_NOW | RTLD_LOCAL);
    CHECK(library != NULL);
    int (*scale)(int) = (int (*)(int))dlsym(library, "library_scale");
    CHECK(scale(4) / 10 == 4);
    CHECK(dlclose(library) == 0);
  }
  return 0;
}
