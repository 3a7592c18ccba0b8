#ifndef OMPRR_RUNTIME_SURVEY_SURVEY_H_
#define OMPRR_RUNTIME_SURVEY_SURVEY_H_

// A survey reads memory once, where it lies, and says of each chunk what its id
// is, whether it may hold a pointer, and what numbers it has.

#include <span>
#include <string_view>
#include <vector>

#include "formats/storage/chunk.h"
#include "runtime/survey/address_filter.h"
#include "runtime/survey/chunk_summary.h"

namespace omprr {

struct SurveyRequest {
  // Without one, no chunk is plain.
  const AddressFilter* filter = nullptr;
  bool summarises = false;
};

struct SurveyedChunk {
  ChunkId id;
  // No word of it passes the filter.
  bool is_plain;

  bool operator==(const SurveyedChunk&) const = default;
};

struct Survey {
  std::vector<SurveyedChunk> chunks;
  // Empty unless they were asked for.
  std::vector<ChunkSummary> summaries;
};

// For pieces of this process's memory. Uses several threads if they are large.
std::vector<Survey> SurveyOnHost(std::span<const std::string_view> pieces,
                                 const SurveyRequest& request);

}  // namespace omprr

#endif  // OMPRR_RUNTIME_SURVEY_SURVEY_H_
