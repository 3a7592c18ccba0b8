// A kernel here writes to a variable in a library's image.
#include "corpus/check.h"

int library_scale(int x);
int* library_counter(void);

int main(void) {
  int* counter = library_counter();
#pragma omp target is_device_ptr(counter)
  *counter += 5;
  CHECK(library_scale(4) == 47);
  return 0;
}
