// Kernels for LLVM's recorder. With GLOBALS, the image has variables too.

#include <omp.h>

#ifndef FACTOR
#define FACTOR 3
#endif

enum { kSize = 20000 };
static int values[kSize];

static void scale(int* data, long offset) {
#pragma omp target teams distribute parallel for map(data[0 : kSize])
  for (int i = 0; i < kSize; ++i) data[i] = FACTOR * data[i] + (int)offset;
}

static long sum(const int* data) {
  long total = 0;
#pragma omp target teams distribute parallel for map(to : data[0 : 1000]) \
    reduction(+ : total)
  for (int i = 0; i < 1000; ++i) total += data[i];
  return total;
}

// A call through a pointer keeps the kernel in generic mode, where the block
// has one more warp than the program asked for.
#pragma omp declare target
static void bump(int* count) { ++*count; }
#pragma omp end declare target

static int generic(void) {
  int counts[2] = {0};
#pragma omp target teams num_teams(2) map(counts)
  {
    void (*volatile call)(int*) = bump;
#pragma omp parallel
#pragma omp master
    counts[omp_get_team_num()] = omp_get_num_threads();
    call(&counts[omp_get_team_num()]);
  }
  return counts[1];
}

struct Node {
  int* data;
  int last;
};

static int follow(void) {
  struct Node node = {values, 0};
#pragma omp target map(node, node.data[0 : 4])
  node.last = node.data[3] + 1;
  return node.last;
}

static void empty(void) {
#pragma omp target
  {
  }
}

#ifdef GLOBALS
#pragma omp declare target
int counter = 1;
#pragma omp end declare target

static int count(void) {
  int seen = 0;
  counter = 40;
#pragma omp target update to(counter)
#pragma omp target map(seen)
  seen = FACTOR * counter++;
  return seen;
}
#endif

int main(void) {
  empty();
#ifdef GLOBALS
  if (count() != FACTOR * 40) return 1;
#endif
  for (int i = 0; i < kSize; ++i) values[i] = i;
  scale(values, -7);
  return sum(values) == 0 || generic() == 0 || follow() != values[3] + 1;
}
