#ifndef OMPRR_RECORDER_SNAPSHOT_CHUNK_CACHE_H_
#define OMPRR_RECORDER_SNAPSHOT_CHUNK_CACHE_H_

#include <string>
#include <string_view>

#include "absl/container/flat_hash_map.h"
#include "formats/storage/chunk.h"

namespace omprr {

// Some chunks, by their ids. It starts again when it is full.
class ChunkCache {
 public:
  // Empty if it is not there. The bytes last until the next Add.
  std::string_view Find(const ChunkId& id) const {
    const auto found = chunks_.find(id);
    return found == chunks_.end() ? std::string_view() : found->second;
  }

  void Add(std::string_view chunk) {
    constexpr size_t kMostChunks = 2048;
    if (chunks_.size() == kMostChunks) chunks_.clear();
    chunks_.try_emplace(HashChunk(chunk), chunk);
  }

 private:
  absl::flat_hash_map<ChunkId, std::string> chunks_;
};

}  // namespace omprr

#endif  // OMPRR_RECORDER_SNAPSHOT_CHUNK_CACHE_H_
