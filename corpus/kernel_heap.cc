// Objects that one kernel allocates, and later ones read, resize and free.

#include "corpus/check.h"

enum { kLength = 6 };

struct Node {
  Node* next;
  long* values;
  long count;
};

#pragma omp declare target
static Node* head;
#pragma omp end declare target

int main() {
#pragma omp target
  for (long count = 1; count <= kLength; ++count) {
    head =
        new Node{head, static_cast<long*>(malloc(count * sizeof(long))), count};
    for (long i = 0; i < count; ++i) head->values[i] = i + 1;
  }
#pragma omp target
  for (Node* node = head; node != nullptr; node = node->next) {
    node->values = static_cast<long*>(
        realloc(node->values, (node->count + 1) * sizeof(long)));
    node->values[node->count++] = 100;
  }
  long total = 0;
#pragma omp target map(total)
  while (Node* node = head) {
    for (long i = 0; i < node->count; ++i) total += node->values[i];
    head = node->next;
    free(node->values);
    delete node;
  }
  CHECK(total == 56 + 100 * kLength);
  return 0;
}
