// The GPU's side of a survey, for NVIDIA and AMD alike. It uses no runtime.
//
// The lanes of a warp load 32 neighbouring words at a time, which are four of
// XXH3's stripes. So each byte crosses the memory bus once, in whole lines.

// xxhash.h wants a few things from a C library, and there is none here.
#define _ASSERT_H
#define _STDLIB_H
#define _STRING_H
#define NDEBUG
#define XXH_STATIC_ASSERT(condition) static_assert(condition)
#define free __builtin_free
#define malloc __builtin_malloc
#define memcmp __builtin_memcmp
#define memcpy __builtin_memcpy
#define memset __builtin_memset
#define XXH_INLINE_ALL
#define XXH_NO_PREFETCH
#define XXH_VECTOR 0
#include <xxhash.h>

#include "runtime/survey/protocol.h"

#ifdef __NVPTX__
#define KERNEL extern "C" __attribute__((nvptx_kernel)) void
#else
#define KERNEL \
  extern "C" __attribute__((amdgpu_kernel, visibility("protected"))) void
#endif
#define INLINE __attribute__((always_inline))

namespace omprr::survey {
namespace {

#ifdef __NVPTX__
INLINE uint32_t ThreadInBlock() { return __nvvm_read_ptx_sreg_tid_x(); }
INLINE uint32_t Block() { return __nvvm_read_ptx_sreg_ctaid_x(); }
INLINE uint32_t FromLane(uint32_t value, uint32_t distance) {
  return __nvvm_shfl_sync_bfly_i32(~0U, value, distance, kLanes - 1);
}
#else
INLINE uint32_t ThreadInBlock() { return __builtin_amdgcn_workitem_id_x(); }
INLINE uint32_t Block() { return __builtin_amdgcn_workgroup_id_x(); }
INLINE uint32_t FromLane(uint32_t value, uint32_t distance) {
  const uint32_t lane =
      __builtin_amdgcn_mbcnt_hi(~0U, __builtin_amdgcn_mbcnt_lo(~0U, 0));
  return __builtin_amdgcn_ds_bpermute((lane ^ distance) * 4, value);
}
#endif

// Each takes the value of the lane whose number is ours XOR `distance`.
INLINE uint64_t FromLane(uint64_t value, uint32_t distance) {
  return uint64_t{FromLane(static_cast<uint32_t>(value >> 32), distance)}
             << 32 |
         FromLane(static_cast<uint32_t>(value), distance);
}
INLINE double FromLane(double value, uint32_t distance) {
  return __builtin_bit_cast(
      double, FromLane(__builtin_bit_cast(uint64_t, value), distance));
}

template <typename T>
INLINE T LoadFrom(uint64_t address) {
  return *reinterpret_cast<const __attribute__((address_space(1))) T*>(address);
}

constexpr uint32_t kWordsInStripe = XXH_STRIPE_LEN / 8;
constexpr uint32_t kRoundsInBlock = 4;
constexpr uint32_t kBlockBytes = kRoundsInBlock * kLanes * 8;
constexpr uint32_t kLastKeys = sizeof(XXH3_kSecret) - XXH_STRIPE_LEN;

// XXH3-128. Every eighth lane holds the same one of its accumulators.
class Hasher {
 public:
  INLINE explicit Hasher(uint32_t lane) : column_(lane % kWordsInStripe) {
    static constexpr uint64_t kInitial[] = XXH3_INIT_ACC;
    accumulator_ = kInitial[column_];
    for (uint32_t round = 0; round < kRoundsInBlock; ++round)
      keys_[round] = Key((round * kLanes + lane) / kWordsInStripe *
                         XXH_SECRET_CONSUME_RATE);
    scrambler_ = Key(kLastKeys);
  }

  INLINE void Add(uint32_t round, uint64_t word) {
    AddKeyed(word, keys_[round]);
  }

  INLINE void EndBlock(bool is_last) {
    uint64_t sum = TakeSum();
    sum += FromLane(sum, kWordsInStripe);
    accumulator_ += sum + FromLane(sum, 2 * kWordsInStripe);
    if (is_last) return;
    accumulator_ =
        (accumulator_ ^ accumulator_ >> 47 ^ scrambler_) * XXH_PRIME32_1;
  }

  // The first lane gets the id.
  INLINE void Finish(uint64_t address, uint32_t length, uint64_t (&id)[2]) {
    // The last stripe ends with the chunk, so it need not be aligned.
    const uint64_t last = address + length - XXH_STRIPE_LEN + 8 * column_;
    uint64_t word = 0;
    for (int i = 0; i < 8; ++i)
      word |= uint64_t{LoadFrom<uint8_t>(last + i)} << 8 * i;
    AddKeyed(word, Key(kLastKeys - XXH_SECRET_LASTACC_START));
    accumulator_ += TakeSum();
    uint64_t all[kWordsInStripe];
    for (uint32_t i = 0; i < kWordsInStripe; ++i)
      all[i] = FromLane(accumulator_, i);
    id[0] = XXH3_mergeAccs(all, XXH3_kSecret + XXH_SECRET_MERGEACCS_START,
                           length * XXH_PRIME64_1);
    id[1] = XXH3_mergeAccs(
        all, XXH3_kSecret + kLastKeys - XXH_SECRET_MERGEACCS_START,
        ~(length * XXH_PRIME64_2));
  }

 private:
  INLINE uint64_t Key(uint32_t offset) const {
    return XXH_readLE64(XXH3_kSecret + offset + 8 * column_);
  }

  INLINE void AddKeyed(uint64_t word, uint64_t key) {
    const uint64_t keyed = word ^ key;
    products_ += (keyed & UINT32_MAX) * (keyed >> 32);
    words_ += word;
  }

  INLINE uint64_t TakeSum() {
    const uint64_t sum = products_ + FromLane(words_, 1);
    products_ = words_ = 0;
    return sum;
  }

  uint32_t column_;
  uint64_t keys_[kRoundsInBlock];
  uint64_t scrambler_;
  uint64_t accumulator_;
  uint64_t products_ = 0;
  uint64_t words_ = 0;
};

// The same arithmetic, in the same order, as base/vector/loops.cc. The host
// takes subnormals for zeros.
struct Tally : Numbers {
  INLINE Tally() : Numbers{0, 0, __builtin_inf(), -__builtin_inf(), 0, 0} {}

  INLINE static double Flushed(double x) {
    return __builtin_fabs(x) < __DBL_MIN__ ? 0 : x;
  }

  INLINE void Add(double x, uint32_t index) {
    const bool is_finite = __builtin_fabs(x) < __builtin_inf();
    const bool is_negated = index * uint64_t{0x9e37'79b9'7f4a'7c15} >> 63 != 0;
    const double term = is_finite ? Flushed(x) : 0;
    nans += x != x;
    infinities += !is_finite && x == x;
    least = is_finite && term < least ? term : least;
    greatest = is_finite && term > greatest ? term : greatest;
    sum_of_magnitudes += __builtin_fabs(term);
    scrambled_sum = Flushed(scrambled_sum + (is_negated ? -term : term));
  }

  INLINE void AddFloat(uint32_t bits, uint32_t index) {
    constexpr uint32_t kExponent = 0x7f80'0000;
    Add(__builtin_bit_cast(float, (bits & kExponent) == 0 ? 0 : bits), index);
  }

  INLINE void Join(const Numbers& other) {
    nans += other.nans;
    infinities += other.infinities;
    least = other.least < least ? other.least : least;
    greatest = other.greatest > greatest ? other.greatest : greatest;
    sum_of_magnitudes += other.sum_of_magnitudes;
    scrambled_sum = Flushed(scrambled_sum + other.scrambled_sum);
  }

  INLINE void JoinLanes() {
    for (uint32_t d = 1; d < kLanes; d *= 2) {
      Join({FromLane(nans, d), FromLane(infinities, d), FromLane(least, d),
            FromLane(greatest, d), FromLane(sum_of_magnitudes, d),
            FromLane(scrambled_sum, d)});
    }
  }
};

template <bool kSummarises>
class ChunkSurvey {
 public:
  INLINE ChunkSurvey(uint64_t address, uint32_t length, const Filter* filter)
      : address_(address),
        length_(length),
        filter_(filter),
        lowest_(filter == nullptr ? UINT64_MAX : filter->lowest),
        highest_(filter == nullptr ? 0 : filter->highest) {}

  INLINE void Run(ChunkFacts* facts, Numbers* numbers) {
    uint32_t start = 0;
    for (; start + kBlockBytes < length_; start += kBlockBytes)
      AddBlock(start, /*is_last=*/false);
    AddBlock(start, /*is_last=*/true);
    ChunkFacts found;
    hasher_.Finish(address_, length_, found.id);
    for (uint32_t d = 1; d < kLanes; d *= 2) passing_ += FromLane(passing_, d);
    found.passing_words = passing_;
    if (lane_ == 0) *facts = found;
    if constexpr (kSummarises) {
      doubles_.JoinLanes();
      low_floats_.Join(high_floats_);
      low_floats_.JoinLanes();
      if (lane_ != 0) return;
      numbers[0] = doubles_;
      numbers[1] = low_floats_;
    }
  }

 private:
  INLINE void AddBlock(uint32_t start, bool is_last) {
    const auto offset = [&](uint32_t round) INLINE {
      return start + 8 * (round * kLanes + lane_);
    };
    const auto has = [&](uint32_t round, uint32_t size) INLINE {
      return !is_last || offset(round) + size <= length_;
    };
    // All the loads are on their way before the first is needed.
    uint64_t words[kRoundsInBlock];
#pragma unroll
    for (uint32_t round = 0; round < kRoundsInBlock; ++round) {
      words[round] =
          has(round, 8)   ? LoadFrom<uint64_t>(address_ + offset(round))
          : has(round, 4) ? LoadFrom<uint32_t>(address_ + offset(round))
                          : 0;
    }
#pragma unroll
    for (uint32_t round = 0; round < kRoundsInBlock; ++round) {
      const uint64_t word = words[round];
      const uint32_t index = offset(round) / 8;
      if (!is_last || index / kWordsInStripe < (length_ - 1) / XXH_STRIPE_LEN)
        hasher_.Add(round, word);
      if (kSummarises && has(round, 4)) low_floats_.AddFloat(word, 2 * index);
      if (!has(round, 8)) continue;
      if (word >= lowest_ && word <= highest_) passing_ += filter_->IsSet(word);
      if (!kSummarises) continue;
      high_floats_.AddFloat(word >> 32, 2 * index + 1);
      doubles_.Add(__builtin_bit_cast(double, word), index);
    }
    hasher_.EndBlock(is_last);
  }

  const uint64_t address_;
  const uint32_t length_;
  const Filter* const filter_;
  const uint64_t lowest_;
  const uint64_t highest_;
  const uint32_t lane_ = ThreadInBlock() % kLanes;
  Hasher hasher_{lane_};
  uint32_t passing_ = 0;
  Tally doubles_;
  Tally low_floats_;
  Tally high_floats_;
};

INLINE uint64_t OwnChunk() {
  return (uint64_t{Block()} * kThreadsInBlock + ThreadInBlock()) / kLanes;
}

// Of a chunk that lies in memory of this size. It is 0 past the end.
INLINE uint32_t LengthOf(uint64_t chunk, uint64_t size) {
  if (chunk * kChunkBytes >= size) return 0;
  const uint64_t rest = size - chunk * kChunkBytes;
  return rest < kChunkBytes ? rest : kChunkBytes;
}

template <bool kSummarises>
INLINE void SurveyOwnChunk(const Piece* pieces, uint32_t count,
                           const Filter* filter, ChunkFacts* facts,
                           Numbers* numbers) {
  const uint32_t chunk = OwnChunk();
  for (; count > 1; count -= count / 2) {
    if (pieces[count / 2].first_chunk <= chunk) pieces += count / 2;
  }
  const uint64_t in_piece = chunk - pieces->first_chunk;
  const uint32_t length = LengthOf(in_piece, pieces->size);
  if (length == 0) return;
  ChunkSurvey<kSummarises>(pieces->address + in_piece * kChunkBytes, length,
                           filter)
      .Run(&facts[chunk],
           kSummarises ? &numbers[2 * uint64_t{chunk}] : nullptr);
}

}  // namespace

// `filter` may be null.
KERNEL omprr_hash(const Piece* pieces, uint64_t count, const Filter* filter,
                  ChunkFacts* facts) {
  SurveyOwnChunk<false>(pieces, count, filter, facts, nullptr);
}

KERNEL omprr_summarise(const Piece* pieces, uint64_t count,
                       const Filter* filter, ChunkFacts* facts,
                       Numbers* numbers) {
  SurveyOwnChunk<true>(pieces, count, filter, facts, numbers);
}

// `size` is a multiple of a word.
KERNEL omprr_fill(uint64_t* words, uint64_t size, uint64_t value) {
  const uint64_t chunk = OwnChunk();
  const uint32_t length = LengthOf(chunk, size);
  for (uint32_t i = ThreadInBlock() % kLanes; i < length / 8; i += kLanes)
    words[chunk * (kChunkBytes / 8) + i] = value;
}

}  // namespace omprr::survey
