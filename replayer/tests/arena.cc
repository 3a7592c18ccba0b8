// Stands in for the malloc of LLVM 22 on AMD GPUs, with that one's two symbols.

#include <cstdint>

#pragma omp begin declare target
alignas(16) static uint8_t Memory[1 << 20];
uint64_t BumpAllocator;

static int* Allocate(uint64_t count) {
  const uint64_t offset =
      __atomic_fetch_add(&BumpAllocator, count * sizeof(int), __ATOMIC_RELAXED);
  if (offset + count * sizeof(int) > sizeof(Memory)) __builtin_trap();
  return reinterpret_cast<int*>(&Memory[offset]);
}
#pragma omp end declare target

int main() {
  int* kept = nullptr;
  int squares[64];
#pragma omp target map(from : kept)
  *(kept = Allocate(4)) = 7;
  // Each thread's scratch lies where the order of the threads puts it.
#pragma omp target teams distribute parallel for map(from : squares)
  for (int i = 0; i < 64; ++i) {
    volatile int* scratch = Allocate(2048);
    scratch[0] = i;
    squares[i] = scratch[0] * i;
  }
#pragma omp target is_device_ptr(kept)
  *kept = 8;
  return squares[9] != 81;
}
