// Compiled several times, with LOOPS naming the table. Call no inline function
// of a library here: the linker could give its AVX copy to everyone.

#include "base/vector/loops.h"

#define XXH_INLINE_ALL
// Most of what is hashed is in no cache. This is a quarter faster than 320.
#define XXH_PREFETCH_DIST 1024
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

template <typename T, size_t kSize>
using Vector = T __attribute__((ext_vector_type(kSize)));

// Each position in a row of 256 bytes has sums of its own, which are added in
// pairs at the end. A GPU's warp does the same, and so gets the same bits as
// every instruction set.
template <typename Number, typename Integer>
VectorLoops::Summary Summarise(const char* bytes, size_t size) {
  constexpr size_t kParts = 4;
  constexpr size_t kLanes = 64 / sizeof(Number);
  using Numbers = Vector<Number, kLanes>;
  using Masks = Vector<Integer, kLanes>;
  using Doubles = Vector<double, kLanes>;
  using Words = Vector<uint64_t, kLanes>;
  constexpr size_t kRow = kParts * sizeof(Numbers);
  constexpr Number kInfinity = __builtin_inf();
  constexpr uint64_t kSign = uint64_t{1} << 63;
  // The top bits of its multiples follow no short pattern.
  constexpr uint64_t kGoldenRatio = 0x9e3779b97f4a7c15;
  Words phases;
  for (size_t lane = 0; lane < kLanes; ++lane)
    phases[lane] = lane * kGoldenRatio;
  Masks nans = 0;
  Masks finite = 0;
  Numbers least = kInfinity;
  Numbers greatest = -kInfinity;
  Doubles magnitudes[kParts] = {};
  Doubles scrambled[kParts] = {};
  const auto add_row = [&](const char* row) __attribute__((always_inline)) {
#pragma unroll
    for (size_t part = 0; part < kParts; ++part) {
      Numbers x;
      __builtin_memcpy(&x, row + part * sizeof(x), sizeof(x));
      const Masks is_finite = __builtin_elementwise_abs(x) < kInfinity;
      // A NaN loses every comparison.
      const Numbers candidate = __builtin_bit_cast(
          Numbers, __builtin_bit_cast(Masks, x) | ~is_finite);
      nans -= x != x;
      finite -= is_finite;
      least = candidate < least ? candidate : least;
      greatest = candidate > greatest ? candidate : greatest;
      const Words bits = __builtin_bit_cast(
          Words, __builtin_convertvector(
                     __builtin_bit_cast(
                         Numbers, __builtin_bit_cast(Masks, x) & is_finite),
                     Doubles));
      magnitudes[part] += __builtin_bit_cast(Doubles, bits & ~kSign);
      scrambled[part] += __builtin_bit_cast(Doubles, bits ^ (phases & kSign));
      phases += kLanes * kGoldenRatio;
    }
  };
  const size_t count = size / sizeof(Number);
  for (size_t at = 0; at + kRow <= size; at += kRow) add_row(bytes + at);
  // NaNs fill the last row, and are not counted.
  const size_t rest = count * sizeof(Number) % kRow;
  char last_row[kRow];
  __builtin_memset(last_row, 0xff, kRow);
  __builtin_memcpy(last_row, bytes + size / kRow * kRow, rest);
  add_row(last_row);

  VectorLoops::Summary summary = {.least = kInfinity, .greatest = -kInfinity};
  summary.nans = __builtin_reduce_add(nans) - (kRow - rest) / sizeof(Number);
  summary.infinities = count - summary.nans - __builtin_reduce_add(finite);
  for (size_t lane = 0; lane < kLanes; ++lane) {
    summary.least = __builtin_fmin(summary.least, least[lane]);
    summary.greatest = __builtin_fmax(summary.greatest, greatest[lane]);
  }
  const auto total = [](const Doubles(&parts)[kParts]) {
    double sums[kParts * kLanes];
    __builtin_memcpy(sums, parts, sizeof(sums));
    for (size_t left = kParts * kLanes / 2; left > 0; left /= 2) {
      for (size_t i = 0; i < left; ++i) sums[i] = sums[2 * i] + sums[2 * i + 1];
    }
    return sums[0];
  };
  summary.sum_of_magnitudes = total(magnitudes);
  summary.scrambled_sum = total(scrambled);
  return summary;
}

}  // namespace

const VectorLoops LOOPS = {Hash,
                           CountDifferentBytes,
                           FindDifference,
                           FindWordInRange,
                           FindBits,
                           Summarise<double, int64_t>,
                           Summarise<float, int32_t>};

}  // namespace omprr
