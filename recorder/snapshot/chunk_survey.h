#ifndef OMPRR_RECORDER_SNAPSHOT_CHUNK_SURVEY_H_
#define OMPRR_RECORDER_SNAPSHOT_CHUNK_SURVEY_H_

#include <string_view>
#include <vector>

#include "formats/storage/chunk.h"
#include "recorder/snapshot/address_filter.h"

namespace omprr {

struct SurveyedChunk {
  ChunkId id;
  // No word of it passes the filter.
  bool is_plain;
};

// Hashes memory of this process where it lies, on several threads if it is
// large. Without a filter, no chunk is plain.
std::vector<SurveyedChunk> SurveyChunks(std::string_view memory,
                                        const AddressFilter* filter);

}  // namespace omprr

#endif  // OMPRR_RECORDER_SNAPSHOT_CHUNK_SURVEY_H_
