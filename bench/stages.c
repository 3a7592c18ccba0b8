// Eight kernels over eight random fields, each launched once, so that LLVM's
// recorder keeps every launch too. Usage: stages BYTES

#include <stdint.h>
#include <stdlib.h>

enum { kFields = 8, kEdge = 256 };

// It adds the edge of one field to that of the next.
#define STAGE(number)                                                        \
  static void stage##number(uint64_t** fields) {                             \
    const uint64_t* from = fields[number];                                   \
    uint64_t* to = fields[((number) + 1) % kFields];                         \
    _Pragma("omp target teams distribute parallel for") for (int i = 0;      \
                                                             i < kEdge; ++i) \
        to[i] += from[i];                                                    \
  }

STAGE(0)
STAGE(1)
STAGE(2)
STAGE(3)
STAGE(4)
STAGE(5)
STAGE(6)
STAGE(7)

int main(int argc, char** argv) {
  if (argc != 2) return 2;
  const size_t n = strtoull(argv[1], NULL, 10) / kFields / sizeof(uint64_t);
  uint64_t* fields[kFields];
  uint64_t word = 1;
  for (int f = 0; f < kFields; ++f) {
    uint64_t* field = fields[f] = malloc(n * sizeof(uint64_t));
    for (size_t i = 0; i < n; ++i) {
      field[i] = word = (word ^ word >> 32) * 0xd6e8feb86659fd93 + 1;
    }
#pragma omp target enter data map(to : field[ : n])
  }
  void (*const stages[])(uint64_t**) = {stage0, stage1, stage2, stage3,
                                        stage4, stage5, stage6, stage7};
  uint64_t expected = fields[0][0];
  for (int f = 0; f < kFields; ++f) {
    stages[f](fields);
    expected += fields[f][0];
  }
  uint64_t* first = fields[0];
#pragma omp target update from(first[ : 1])
  return first[0] != expected;
}
