// A search tree that kernels build, across allocations, and a later one walks.

#include <omp.h>
#include <stddef.h>

#include "corpus/check.h"

enum { kPerPool = 8, kPools = 3 };

struct Node {
  struct Node* children[2];
  long key;
};

#pragma omp declare target
struct Node* root;
#pragma omp end declare target

int main(void) {
  for (int round = 0; round < kPools; ++round) {
    struct Node* pool = omp_target_alloc(kPerPool * sizeof(struct Node),
                                         omp_get_default_device());
#pragma omp target is_device_ptr(pool)
    for (int i = 0; i < kPerPool; ++i) {
      pool[i] = (struct Node){{NULL, NULL}, (round * kPerPool + i) * 7 % 24};
      struct Node** slot = &root;
      while (*slot != NULL)
        slot = &(*slot)->children[pool[i].key > (*slot)->key];
      *slot = &pool[i];
    }
  }
  int found[32];
#pragma omp target teams distribute parallel for map(from : found)
  for (int key = 0; key < 32; ++key) {
    const struct Node* node = root;
    while (node != NULL && node->key != key)
      node = node->children[key > node->key];
    found[key] = node != NULL;
  }
  for (int key = 0; key < 32; ++key) CHECK(found[key] == (key < 24));
  return 0;
}
