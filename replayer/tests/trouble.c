// Launches that cannot simply be replayed. The argument chooses one, which runs
// between two that can.
#include <omp.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#ifdef UNIFIED
#pragma omp requires unified_shared_memory
#endif

enum { kSize = 32 };

static double x[kSize], y[kSize];

static void healthy(void) {
#pragma omp target map(x)
  x[0] += 1;
}

static void write_y(long index) {
#pragma omp target map(to : x) map(y)
  ((volatile double*)y)[index] = x[0] + 0.1;
}

// Downwards, because y may lie near the top of the address space.
static void wild(void) { write_y(-(1L << 33)); }

static void invalid_address(void) { write_y(1L << 57); }

// With an allocation of its own, so that the recorded program survives.
static void overrun(void) {
  double* roomy = malloc(2 * sizeof(y));
  omp_target_associate_ptr(y, roomy, sizeof(y), 0, 0);
  write_y(kSize + 1);
}

static void overread(void) {
  double* roomy = calloc(2, sizeof(y));
  omp_target_associate_ptr(y, roomy, sizeof(y), 0, 0);
  long index = kSize;
#pragma omp target map(y)
  y[0] = 1 + ((volatile double*)y)[index];
}

static void hang(void) {
  volatile int go = 0;
  alarm(1);
#pragma omp target map(go)
  while (!go) continue;
}

static void killed(void) { raise(SIGKILL); }

static void aborts(void) {
#pragma omp target
  abort();
}

static void host_pointer(void) {
  double* unmapped = malloc(sizeof(double));
  *unmapped = 5;
#pragma omp target map(y)
  y[0] = *unmapped;
}

static void host_pointer_in_struct(void) {
  struct {
    double* unmapped;
    double* unused;
  } holder = {calloc(1, sizeof(double)), x};
#pragma omp target map(holder)
  *holder.unmapped = 5;
}

static void unused_host_pointer(void) {
  struct {
    double* unused;
    double value;
  } holder = {x, 0};
#pragma omp target map(holder)
  holder.value = 5;
}

static void heap(void) {
  int* blocks[1];
#pragma omp target data map(alloc : blocks)
  {
#pragma omp target
    blocks[0] = calloc(4, sizeof(int));
#pragma omp target map(y)
    y[0] = ++blocks[0][2];
  }
}

static void hashes_address(void) {
  uint64_t hash = 0;
#pragma omp target map(y, hash)
  hash = (uintptr_t)y * 0x9e3779b97f4a7c15u;
}

static void reads_clock(void) {
  struct timespec now;
#pragma omp target map(from : now)
  clock_gettime(CLOCK_MONOTONIC, &now);
}

static void counts_threads(void) {
  int threads = 0;
#pragma omp target parallel map(threads)
#pragma omp master
  threads = omp_get_num_threads();
  printf("%d threads\n", threads);
}

static void prints(void) {
#pragma omp target map(y)
  y[0] = printf("from the kernel\n");
}

int main(int argc, char** argv) {
#define MODE(function) \
  if (argc > 1 && strcmp(argv[1], #function) == 0) function()
  healthy();
  MODE(wild);
  MODE(invalid_address);
  MODE(overrun);
  MODE(overread);
  MODE(hang);
  MODE(killed);
  MODE(aborts);
  MODE(host_pointer);
  MODE(host_pointer_in_struct);
  MODE(unused_host_pointer);
  MODE(heap);
  MODE(hashes_address);
  MODE(reads_clock);
  MODE(counts_threads);
  MODE(prints);
  healthy();
  return 0;
}
