#ifndef OMPRR_FORMATS_STORAGE_CHUNK_H_
#define OMPRR_FORMATS_STORAGE_CHUNK_H_

// Memory is stored in chunks that are named by their hash, each once per file.

#include <algorithm>
#include <array>
#include <cstdint>
#include <string_view>

#include "formats/storage/capture_limits.h"

namespace omprr {

// XXH3-128 of the chunk's bytes: the low half, then the high half.
using ChunkId = std::array<uint64_t, 2>;

ChunkId HashChunk(std::string_view bytes);
uint64_t Hash64(std::string_view bytes);

constexpr uint64_t ChunkCount(uint64_t size) {
  return size / kChunkSize + (size % kChunkSize != 0);
}

constexpr uint64_t ChunkLength(uint64_t size, uint64_t index) {
  return std::min(kChunkSize, size - index * kChunkSize);
}

// One row of Contents.table.
struct ChunkLocation {
  ChunkId id;
  uint64_t offset;
};

// More chunks than this are listed in a table.
inline constexpr uint64_t kMostChunksListedInline = 16;

// A patch is the file position of the chunk that it changes, then runs. Each is
// this, then its bytes.
struct PatchRun {
  uint16_t offset;
  uint16_t size;
};

}  // namespace omprr

#endif  // OMPRR_FORMATS_STORAGE_CHUNK_H_
