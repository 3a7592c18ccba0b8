#ifndef OMPRR_RUNTIME_SURVEY_CHUNK_SUMMARY_H_
#define OMPRR_RUNTIME_SURVEY_CHUNK_SUMMARY_H_

// These functions leave the program's floating-point state as it is.

#include <string_view>

#include "base/vector/loops.h"
#include "formats/storage/chunk.h"

namespace omprr {

struct ChunkSummary {
  static constexpr VectorLoops::Summary kEmpty = {.least = __builtin_inf(),
                                                  .greatest = -__builtin_inf()};

  // Gives zeros and NaNs one form, whichever processor made them.
  void Normalise();
  // Adds the chunk that follows.
  void Join(const ChunkSummary& part, bool is_negated);

  VectorLoops::Summary doubles = kEmpty;
  VectorLoops::Summary floats = kEmpty;
};

// `id` is the hash of `chunk`. Thread-safe.
ChunkSummary SummariseChunk(std::string_view chunk, const ChunkId& id);

}  // namespace omprr

#endif  // OMPRR_RUNTIME_SURVEY_CHUNK_SUMMARY_H_
