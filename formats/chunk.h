#ifndef OMPRR_FORMATS_CHUNK_H_
#define OMPRR_FORMATS_CHUNK_H_

// Memory is stored in chunks that are named by their hash, each once per file.

#include <algorithm>
#include <array>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "absl/container/flat_hash_map.h"
#include "absl/status/statusor.h"
#include "formats/record_file.h"

struct ZSTD_CCtx_s;
struct ZSTD_DCtx_s;

namespace omprr {

inline constexpr uint64_t kChunkSize = 64 << 10;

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

// Finds and decodes the chunks of one file. Not thread-safe.
class ChunkIndex {
 public:
  explicit ChunkIndex(int fd) : fd_(fd) {}

  // False if the id is there already.
  bool Add(const ChunkId& id, uint64_t record_offset) {
    return offsets_.try_emplace(id, record_offset).second;
  }
  bool Contains(const ChunkId& id) const { return offsets_.contains(id); }
  const auto& offsets() const { return offsets_; }

  // The bytes last until the next call.
  absl::StatusOr<std::string_view> Read(const ChunkId& id);

 private:
  struct FreeContext {
    void operator()(ZSTD_DCtx_s* context) const;
  };

  absl::StatusOr<std::string_view> Decode(uint64_t offset);

  int fd_;
  absl::flat_hash_map<ChunkId, uint64_t> offsets_;
  std::unique_ptr<ZSTD_DCtx_s, FreeContext> context_;
  std::string payload_;
  std::string decompressed_;
  // Constant arrays repeat one chunk, so the last one is worth keeping.
  uint64_t last_offset_ = 0;
  std::string_view last_bytes_;
};

// Writes chunks, compressed where that pays. Not thread-safe.
class ChunkEncoder {
 public:
  // Returns the record's offset.
  uint64_t Append(RecordWriter& file, const ChunkId& id,
                  std::string_view bytes);

 private:
  struct FreeContext {
    void operator()(ZSTD_CCtx_s* context) const;
  };

  // Empty if the chunk is better stored as it is.
  std::string_view Compress(std::string_view bytes);

  std::unique_ptr<ZSTD_CCtx_s, FreeContext> context_;
  std::string compressed_;
  // Incompressible data comes in runs, so each failure skips more chunks.
  int skip_after_failure_ = 0;
  int left_to_skip_ = 0;
};

}  // namespace omprr

#endif  // OMPRR_FORMATS_CHUNK_H_
