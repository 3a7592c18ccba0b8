#ifndef OMPRR_FORMATS_STORAGE_CHUNK_DECODER_H_
#define OMPRR_FORMATS_STORAGE_CHUNK_DECODER_H_

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "formats/storage/chunk.h"
#include "formats/storage/record_file.h"

struct ZSTD_DCtx_s;

namespace omprr {

// Reads the chunks of one file. Not thread-safe.
class ChunkDecoder {
 public:
  struct Chunk {
    // They last until the next call.
    std::string_view bytes;
    ChunkId id;
    // How many patches made it, and from the chunk at which position.
    uint32_t depth;
    uint64_t root;
  };

  explicit ChunkDecoder(int fd) : fd_(fd) {}

  absl::StatusOr<Chunk> Read(uint64_t offset);
  // Fails unless the bytes are those that the id names.
  absl::StatusOr<Chunk> Read(const ChunkLocation& location);

 private:
  struct FreeContext {
    void operator()(ZSTD_DCtx_s* context) const;
  };

  absl::StatusOr<Chunk> Decode(uint64_t offset);
  absl::Status Decompress(const RecordHeader& header);

  int fd_;
  std::unique_ptr<ZSTD_DCtx_s, FreeContext> context_;
  std::string bytes_;
  std::string compressed_;
  // Constant arrays repeat one chunk, so the last one is worth keeping.
  uint64_t last_offset_ = 0;
  Chunk last_ = {};
};

}  // namespace omprr

#endif  // OMPRR_FORMATS_STORAGE_CHUNK_DECODER_H_
