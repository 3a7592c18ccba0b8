// Kernels that meet a gap in liboffload's API. The argument chooses one.
#include <omp.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

static void plain(void) {
  int squares[64];
#pragma omp target teams distribute parallel for map(from : squares)
  for (int i = 0; i < 64; ++i) squares[i] = i * i;
}

static void address_as_number(void) {
  uint32_t page = 0;
#pragma omp target map(page)
  page = (uintptr_t)&page / 4096 % 1000003;
}

static void fault(void) {
  int cells[1] = {0};
  long index = 1L << 34;
#pragma omp target map(cells)
  cells[index] = 1;
}

// Side effects that the optimiser cannot guard keep it in generic mode.
static void generic(void) {
  int threads = 0;
  int limit = 64;
#pragma omp target teams num_teams(1) thread_limit(limit) map(threads)
  {
    free(malloc(omp_get_team_num() + 1));
    __asm__ volatile("" ::: "memory");
#pragma omp parallel
#pragma omp master
    threads = omp_get_num_threads();
  }
}

// Too many for a block of 1,024 threads on CUDA.
static void registers(void) {
  enum { kLive = 48 };
  double cells[kLive] = {1};
  int limit = 1024;
#pragma omp target teams distribute parallel for thread_limit(limit) map(cells)
  for (int i = 0; i < 1; ++i) {
    double live[kLive];
#pragma unroll
    for (int j = 0; j < kLive; ++j) live[j] = ((volatile double*)cells)[j];
#pragma unroll
    for (int j = 0; j < kLive; ++j)
      ((volatile double*)cells)[j] = live[kLive - 1 - j];
  }
}

#pragma omp declare target
static int depth(int n) {
#ifdef __AMDGCN__  // Only there does the launch carry the stack's size.
  if (n >= 2) return depth(n - 1) + depth(n - 2);
#endif
  return n;
}
#pragma omp end declare target

static void recursion(void) {
  int n = 6;
#pragma omp target map(n)
  n = depth(n);
}

static void allocation(void) {
  int granted = -1;
  size_t size = 32 << 20;
#pragma omp target map(granted)
  {
    void* volatile block = malloc(size);
    granted = block != NULL;
    free(block);
  }
}

int main(int argc, char** argv) {
#define MODE(function) \
  if (argc > 1 && strcmp(argv[1], #function) == 0) function()
  MODE(address_as_number);
  MODE(fault);
  MODE(generic);
  MODE(registers);
  MODE(recursion);
  MODE(allocation);
  plain();
  return 0;
}
