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

// The same lanes for every instruction set, so that the sums are the same too.
constexpr size_t kLanes = 8;
using Doubles = double __attribute__((ext_vector_type(kLanes)));
using Floats = float __attribute__((ext_vector_type(kLanes)));
using Masks = int64_t __attribute__((ext_vector_type(kLanes)));
using Words = uint64_t __attribute__((ext_vector_type(kLanes)));

template <typename Vector>
VectorLoops::Summary Summarise(const char* bytes, size_t size) {
  constexpr size_t kWidth = sizeof(Vector) / kLanes;
  constexpr double kInfinity = __builtin_inf();
  constexpr uint64_t kSign = uint64_t{1} << 63;
  // The top bits of its multiples follow no short pattern.
  constexpr uint64_t kGoldenRatio = 0x9e3779b97f4a7c15;
  Words phases = Words{0, 1, 2, 3, 4, 5, 6, 7} * kGoldenRatio;
  Masks nans = 0;
  Masks finite = 0;
  Doubles least = kInfinity;
  Doubles greatest = -kInfinity;
  Doubles magnitudes = 0;
  Doubles scrambled = 0;
  const auto add = [&](const Vector& values) {
    const Doubles x = __builtin_convertvector(values, Doubles);
    const Masks is_finite = __builtin_elementwise_abs(x) < kInfinity;
    const Words bits =
        __builtin_bit_cast(Words, x) & __builtin_bit_cast(Words, is_finite);
    // A NaN loses every comparison.
    const Doubles candidate = __builtin_bit_cast(
        Doubles, bits | ~__builtin_bit_cast(Words, is_finite));
    nans -= x != x;
    finite -= is_finite;
    least = candidate < least ? candidate : least;
    greatest = candidate > greatest ? candidate : greatest;
    magnitudes += __builtin_bit_cast(Doubles, bits & ~kSign);
    scrambled += __builtin_bit_cast(Doubles, bits ^ (phases & kSign));
    phases += kLanes * kGoldenRatio;
  };
  const size_t count = size / kWidth;
  Vector values;
  for (size_t i = 0; i < count / kLanes; ++i) {
    __builtin_memcpy(&values, bytes + i * sizeof(Vector), sizeof(Vector));
    add(values);
  }
  // NaNs fill the last vector, and are not counted.
  const size_t rest = count % kLanes;
  values = __builtin_nanf("");
  __builtin_memcpy(&values, bytes + (count - rest) * kWidth, rest * kWidth);
  add(values);

  VectorLoops::Summary summary = {.least = kInfinity, .greatest = -kInfinity};
  summary.nans = __builtin_reduce_add(nans) - (kLanes - rest);
  summary.infinities = count - summary.nans - __builtin_reduce_add(finite);
  for (size_t lane = 0; lane < kLanes; ++lane) {
    summary.least = __builtin_fmin(summary.least, least[lane]);
    summary.greatest = __builtin_fmax(summary.greatest, greatest[lane]);
    summary.sum_of_magnitudes += magnitudes[lane];
    summary.scrambled_sum += scrambled[lane];
  }
  return summary;
}

}  // namespace

const VectorLoops LOOPS = {
    Hash,     CountDifferentBytes, FindDifference,   FindWordInRange,
    FindBits, Summarise<Doubles>,  Summarise<Floats>};

}  // namespace omprr
