// A deliberate race: many threads write each slot, and the last one wins.

#include "corpus/check.h"

enum { kSlots = 8, kSize = 256 };

int main(void) {
  int winners[kSlots];
  for (int slot = 0; slot < kSlots; ++slot) winners[slot] = -1;
#pragma omp target teams distribute parallel for num_teams(4) thread_limit(64) \
    map(winners)
  for (int i = 0; i < kSize; ++i) winners[i % kSlots] = i;
  for (int slot = 0; slot < kSlots; ++slot)
    CHECK(winners[slot] % kSlots == slot);
  return 0;
}
