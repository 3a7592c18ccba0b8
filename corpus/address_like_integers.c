// Built without PIE, so that the heap is low and these integers point into it.
// They must stay as they are, while the real pointers beside them move.

#include <omp.h>
#include <stdint.h>

#include "corpus/check.h"

enum { kSize = 256 };

struct Link {
  struct Link* next;
  int64_t number;
};

int main(void) {
  const int device = omp_get_default_device();
  const int host = omp_get_initial_device();
  int64_t* doubled = omp_target_alloc(kSize * sizeof(int64_t), device);
  struct Link* head = omp_target_alloc(sizeof(struct Link), device);
  struct Link* tail = omp_target_alloc(sizeof(struct Link), device);
  // On the CPU these are addresses. Elsewhere they are only numbers.
  const int64_t base = (int64_t)((uintptr_t)doubled % (1UL << 32));
  const struct Link links[2] = {{tail, base + 8}, {NULL, base + 16}};
  omp_target_memcpy(head, &links[0], sizeof(links[0]), 0, 0, device, host);
  omp_target_memcpy(tail, &links[1], sizeof(links[1]), 0, 0, device, host);
  int64_t numbers[kSize];
  for (int i = 0; i < kSize; ++i) numbers[i] = base + 8 * i;

#pragma omp target teams distribute parallel for map(to : numbers) \
    is_device_ptr(doubled)
  for (int i = 0; i < kSize; ++i) doubled[i] = 2 * numbers[i] + base;
  int64_t total = 0;
#pragma omp target is_device_ptr(head, doubled) map(total)
  for (struct Link* link = head; link != NULL; link = link->next) {
    total += 3 * link->number + doubled[1];
  }
  CHECK(total == 3 * (2 * base + 24) + 2 * (3 * base + 16));
  return 0;
}
