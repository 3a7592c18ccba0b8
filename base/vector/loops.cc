// Compiled several times, with LOOPS naming the table. Call no inline function
// of a library here: the linker could give its AVX copy to everyone.

#include "base/vector/loops.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

namespace omprr {
namespace {

template <typename Word>
Word WordAt(const char* bytes) {
  Word word;
  __builtin_memcpy(&word, bytes, sizeof(word));
  return word;
}

// The compiler vectorises a test of a whole block, but no loop that can stop.
template <typename Word, typename Test>
size_t Find(size_t size, Test test) {
  constexpr size_t kBlock = 256;
  size_t at = 0;
  for (; at + kBlock <= size; at += kBlock) {
    Word any = 0;
#pragma nounroll
    for (size_t i = 0; i < kBlock / sizeof(Word); ++i) {
      any |= test(at + i * sizeof(Word));
    }
    if (any != 0) break;
  }
  for (; at + sizeof(Word) <= size; at += sizeof(Word)) {
    if (test(at) != 0) return at;
  }
  return size;
}

VectorLoops::Hash Hash(const char* bytes, size_t size) {
  const XXH128_hash_t hash = XXH3_128bits(bytes, size);
  return {hash.low64, hash.high64};
}

size_t CountDifferentBytes(const char* a, const char* b, size_t size) {
  // Few enough that a byte can count them.
  constexpr size_t kBlock = 128;
  size_t total = 0;
  size_t at = 0;
  for (; at + kBlock <= size; at += kBlock) {
    uint8_t count = 0;
    for (size_t i = 0; i < kBlock; ++i) count += a[at + i] != b[at + i];
    total += count;
  }
  for (; at < size; ++at) total += a[at] != b[at];
  return total;
}

size_t FindDifference(const char* a, const char* b, size_t size) {
  return Find<uint8_t>(size,
                       [=](size_t at) -> uint8_t { return a[at] ^ b[at]; });
}

size_t FindWordInRange(const char* bytes, size_t size, uint64_t lowest,
                       uint64_t width) {
  return Find<uint64_t>(size, [=](size_t at) -> uint64_t {
    return WordAt<uint64_t>(bytes + at) - lowest <= width;
  });
}

size_t FindBits(const char* bytes, size_t size, uint32_t mask) {
  return Find<uint32_t>(size, [=](size_t at) -> uint32_t {
    return (WordAt<uint32_t>(bytes + at) & mask) == mask;
  });
}

}  // namespace

const VectorLoops LOOPS = {Hash, CountDifferentBytes, FindDifference,
                           FindWordInRange, FindBits};

}  // namespace omprr
