// A kernel without the OpenMP runtime, which reverses each block's values
// through dynamic shared memory.

#include <omp.h>
#include <ompx.h>

#include "corpus/check.h"

enum { kBlocks = 3, kThreads = 96 };

// The image has no kernel environment by which to locate this.
#pragma omp begin declare target
static int last_value;
#pragma omp end declare target

int main(void) {
  int values[kBlocks * kThreads];
  for (int i = 0; i < kBlocks * kThreads; ++i) values[i] = i;
#pragma omp target teams ompx_bare num_teams(kBlocks) thread_limit(kThreads) \
    ompx_dyn_cgroup_mem(kThreads * sizeof(int)) map(values)
  {
    int* shared = llvm_omp_target_dynamic_shared_alloc();
    const int thread = ompx_thread_id_x();
    int* own = &values[ompx_block_id_x() * kThreads + thread];
    shared[thread] = *own;
    ompx_sync_block_acq_rel();
    *own = shared[kThreads - 1 - thread];
    if (own == values) last_value += *own;
  }
  CHECK(values[0] == kThreads - 1 && values[2 * kThreads - 1] == kThreads);
  return 0;
}
