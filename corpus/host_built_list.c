// A circular list that the host builds in device memory, a node at a time.

#include <omp.h>

#include "corpus/check.h"

enum { kLength = 20 };

struct Node {
  struct Node* next;
  long value;
};

int main(void) {
  const int device = omp_get_default_device();
  const int host = omp_get_initial_device();
  struct Node* nodes[kLength + 1];
  for (int i = 0; i <= kLength; ++i)
    nodes[i] = omp_target_alloc(sizeof(struct Node), device);
  // The last node is left out, so that nothing reaches it.
  for (int i = 0; i < kLength; ++i) {
    const struct Node node = {nodes[(i + 1) % kLength], i};
    omp_target_memcpy(nodes[i], &node, sizeof(node), 0, 0, device, host);
  }
  struct Node* head = nodes[0];
  long total = 0;
#pragma omp target is_device_ptr(head) map(total)
  {
    struct Node* node = head;
    do {
      node->value = total += node->value;
      node = node->next;
    } while (node != head);
  }
  CHECK(total == kLength * (kLength - 1) / 2);
  for (int i = 0; i <= kLength; ++i) omp_target_free(nodes[i], device);
  return 0;
}
