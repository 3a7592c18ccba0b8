// Functions that a kernel calls by their host addresses.

#include "corpus/check.h"

int increment(int x) { return x + 1; }
int negate(int x) { return -x; }
#pragma omp declare target to(increment, negate) indirect

// Clang 19 leaves it to the program to translate the address for a GPU.
#if defined(__NVPTX__) || defined(__AMDGCN__)
#pragma omp declare target
void* __llvm_omp_indirect_call_lookup(void* host_address);
#pragma omp end declare target
#define ON_DEVICE(f) ((int (*)(int))__llvm_omp_indirect_call_lookup((void*)(f)))
#else
#define ON_DEVICE(f) (f)
#endif

int main(void) {
  int (*steps[3])(int) = {increment, negate, increment};
  int value = 4;
#pragma omp target map(to : steps) map(value)
  for (int i = 0; i < 3; ++i) value = ON_DEVICE(steps[i])(value);
  CHECK(value == -4);
  return 0;
}
