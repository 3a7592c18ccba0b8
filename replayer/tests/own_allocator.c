// Unified memory from an allocator inside the program, which OpenMP uses too.

#include <stdatomic.h>
#include <string.h>

#include "corpus/check.h"

#pragma omp requires unified_shared_memory

enum { kSize = 1000, kHeader = 16 };
static _Alignas(kHeader) char pool[64 << 20];
static atomic_size_t used;

void* malloc(size_t size) {
  char* header = pool + atomic_fetch_add(&used, (size / kHeader + 2) * kHeader);
  if (used > sizeof(pool)) abort();
  // Where glibc keeps a size, this allocator keeps noise.
  const size_t words[] = {size, 0x31};
  memcpy(header, words, kHeader);
  return header + kHeader;
}

void free(void* object) { (void)object; }
void* calloc(size_t count, size_t size) { return malloc(count * size); }

void* realloc(void* object, size_t size) {
  void* moved = malloc(size);
  if (object == NULL) return moved;
  const size_t old = *(size_t*)((char*)object - kHeader);
  return memcpy(moved, object, old < size ? old : size);
}

int main(void) {
  int* values = malloc(kSize * sizeof(*values));
  for (int i = 0; i < kSize; ++i) values[i] = i;
#pragma omp target teams distribute parallel for
  for (int i = 0; i < kSize; ++i) values[i] *= 3;
  CHECK(values[kSize - 1] == 3 * (kSize - 1));
  return 0;
}
