#ifndef OMPRR_RUNTIME_SURVEY_PROTOCOL_H_
#define OMPRR_RUNTIME_SURVEY_PROTOCOL_H_

// What the host and the survey's kernels share.

#include <stdint.h>  // NOLINT(modernize-deprecated-headers): a GPU has no <cstdint>.

namespace omprr::survey {

inline constexpr uint32_t kChunkBytes = 64 << 10;
// XXH3 treats shorter input in other ways, which the kernels lack.
inline constexpr uint32_t kShortestChunk = 241;
// Each chunk gets a warp, or half of a wavefront of 64.
inline constexpr uint32_t kLanes = 32;
inline constexpr uint32_t kThreadsInBlock = 128;

// A test that every address in some ranges passes, and nearly every word of
// plain data fails.
struct Filter {
  static constexpr int kGranuleBits = 24;
  static constexpr int kSlotBits = 15;

  static constexpr uint32_t Slot(uint64_t granule) {
    return granule * 0x9e37'79b9'7f4a'7c15 >> (64 - kSlotBits);
  }

  bool IsSet(uint64_t word) const {
    const uint32_t slot = Slot(word >> kGranuleBits);
    return (slots[slot / 32] >> slot % 32 & 1) != 0;
  }

  uint64_t lowest = UINT64_MAX;
  uint64_t highest = 0;
  uint32_t slots[(1 << kSlotBits) / 32] = {};
};

// One launch surveys many of these, since one alone seldom fills a card.
struct Piece {
  // Aligned to a word.
  uint64_t address;
  uint32_t size;
  // How many chunks the pieces before it have.
  uint32_t first_chunk;
};

struct ChunkFacts {
  uint64_t id[2];
  uint64_t passing_words;
};

// As VectorLoops::Summary. Each chunk has one as doubles, then one as floats.
struct Numbers {
  uint32_t nans;
  uint32_t infinities;
  double least;
  double greatest;
  double sum_of_magnitudes;
  double scrambled_sum;
};

}  // namespace omprr::survey

#endif  // OMPRR_RUNTIME_SURVEY_PROTOCOL_H_
