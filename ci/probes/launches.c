// Questions about a GPU that take a kernel to answer.
// Usage: launches order | shared | copy BYTES

#include <omp.h>
#include <ompx.h>
#include <string.h>

#include "corpus/check.h"

// The driver probe looks for this one too.
#pragma omp begin declare target
static int next_ticket;
#pragma omp end declare target

// LLVM's reductions need blocks to start in roughly rising order.
static void order(void) {
  enum { kBlocks = 8192 };
  static int tickets[kBlocks];
#pragma omp target teams ompx_bare num_teams(kBlocks) thread_limit(1) \
    map(from : tickets)
  {
    int ticket;
#pragma omp atomic capture
    ticket = next_ticket++;
    tickets[ompx_block_id_x()] = ticket;
  }
  int furthest = 0;
  for (int block = 0; block < kBlocks; ++block) {
    CHECK(tickets[block] >= 0 && tickets[block] < kBlocks);
    if (tickets[block] - block > furthest) furthest = tickets[block] - block;
  }
  printf("Of %d blocks, none started more than %d places late.\n", kBlocks,
         furthest);
}

// Clang puts the team's array into static shared memory. With the dynamic part,
// that comes near the 48 KiB that libomptarget can ask of CUDA.
static void shared(void) {
  enum { kWords = 5 << 10 };
  int sum = 0;
#pragma omp target teams num_teams(1) \
    ompx_dyn_cgroup_mem(kWords * sizeof(int)) map(sum)
  {
    int tile[kWords];
    int* dynamic = llvm_omp_target_dynamic_shared_alloc();
#pragma omp parallel for
    for (int i = 0; i < kWords; ++i) {
      tile[i] = 1;
      dynamic[i] = 2;
    }
    for (int i = 0; i < kWords; ++i) sum += tile[i] + dynamic[i];
  }
  CHECK(sum == 3 * kWords);
}

static void copy(size_t size) {
  const int device = omp_get_default_device();
  char* memory = omp_target_alloc(2 * size, device);
  CHECK(memory != NULL);
  double least = 1e9;
  for (int run = 0; run < 5; ++run) {
    const double start = omp_get_wtime();
    CHECK(omp_target_memcpy(memory, memory, size, size, 0, device, device) ==
          0);
    const double seconds = omp_get_wtime() - start;
    if (seconds < least) least = seconds;
  }
  printf("A copy within the device: %.2f GB/s\n", size / least / 1e9);
  omp_target_free(memory, device);
}

int main(int argc, char** argv) {
  CHECK(argc >= 2);
  if (strcmp(argv[1], "order") == 0) {
    order();
  } else if (strcmp(argv[1], "shared") == 0) {
    shared();
  } else {
    CHECK(argc == 3);
    copy(strtoull(argv[2], NULL, 10));
  }
  return 0;
}
