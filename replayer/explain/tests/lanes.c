// It takes a warp to have 32 lanes everywhere.
#include <omp.h>

static unsigned votes(int yes) {
#ifdef __AMDGCN__
  return __builtin_amdgcn_ballot_w64(yes);  // cause: geometry
#elif defined(__NVPTX__)
  return __nvvm_vote_ballot_sync(__nvvm_activemask(), yes);  // cause: geometry
#else
  return yes;
#endif
}

int main(void) {
  int kept[2] = {0};
#pragma omp target parallel for num_threads(64) map(kept) schedule(static, 1)
  for (int i = 0; i < 64; ++i) {
    const int count = __builtin_popcount(votes(i < 40));
    if (i % 32 == 0) kept[i / 32] = count;
  }
}
