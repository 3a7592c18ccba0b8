#ifndef OMPRR_BASE_VECTOR_LOOPS_H_
#define OMPRR_BASE_VECTOR_LOOPS_H_

// The loops that touch every byte of a capture, compiled once for each
// instruction set.

#include <cstddef>
#include <cstdint>

namespace omprr {

struct VectorLoops {
  struct Hash {
    uint64_t low;
    uint64_t high;
  };

  // As pb::Summary.
  struct Summary {
    uint64_t nans;
    uint64_t infinities;
    double least;
    double greatest;
    double sum_of_magnitudes;
    double scrambled_sum;
  };

  // XXH3-128.
  Hash (*hash)(const char* bytes, size_t size);
  size_t (*count_different_bytes)(const char* a, const char* b, size_t size);

  // The searches return a position in bytes, or `size` if there is none.
  size_t (*find_difference)(const char* a, const char* b, size_t size);
  // A 64-bit word from `lowest` to `lowest + width`.
  size_t (*find_word_in_range)(const char* bytes, size_t size, uint64_t lowest,
                               uint64_t width);
  // A 32-bit word that has every bit of `mask`.
  size_t (*find_bits)(const char* bytes, size_t size, uint32_t mask);

  // These do arithmetic, so they depend on the caller's MXCSR.
  Summary (*summarise_doubles)(const char* bytes, size_t size);
  Summary (*summarise_floats)(const char* bytes, size_t size);
};

extern const VectorLoops kSse2Loops;
extern const VectorLoops kAvx2Loops;
extern const VectorLoops kAvx512Loops;

bool CanRun(const VectorLoops& loops);

// The widest that this CPU can run.
const VectorLoops& Loops();

}  // namespace omprr

#endif  // OMPRR_BASE_VECTOR_LOOPS_H_
