#ifndef OMPRR_FORMATS_STORAGE_CHUNK_STORE_H_
#define OMPRR_FORMATS_STORAGE_CHUNK_STORE_H_

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "absl/status/statusor.h"
#include "formats/storage/chunk_compressor.h"
#include "formats/storage/chunk_decoder.h"
#include "formats/storage/record_writer.h"

namespace omprr {

// Writes each chunk of a file once: as it is, compressed, or as a patch to an
// earlier one. Not thread-safe.
class ChunkStore {
 public:
  ChunkStore(RecordWriter& file, bool compress_everything)
      : file_(file), decoder_(file.fd()), compressor_(compress_everything) {}

  // `earlier` is what the same memory held before. It need not be stored.
  ChunkId Add(std::string_view bytes, const std::optional<ChunkId>& earlier);

  bool Contains(const ChunkId& id) const { return offsets_.contains(id); }
  // 0 if it is not stored.
  uint64_t OffsetOf(const ChunkId& id) const;

  // The bytes last until the next call to any function.
  absl::StatusOr<std::string_view> Read(const ChunkId& id);

  // It remembers its answers, and what Add has seen, until ForgetCounts.
  absl::StatusOr<uint64_t> CountChangedBytes(const ChunkId& before,
                                             const ChunkId& after);
  void ForgetCounts() { changed_bytes_ = {}; }

 private:
  absl::StatusOr<ChunkDecoder::Chunk> ReadBack(const ChunkId& id);
  // Empty if a patch would not be much smaller than the chunk.
  std::string_view Patch(const ChunkId& id, std::string_view bytes,
                         const ChunkId& earlier);

  RecordWriter& file_;
  ChunkDecoder decoder_;
  ChunkCompressor compressor_;
  absl::flat_hash_map<ChunkId, uint64_t> offsets_;
  absl::flat_hash_map<std::pair<ChunkId, ChunkId>, uint32_t> changed_bytes_;
  std::string scratch_;
};

}  // namespace omprr

#endif  // OMPRR_FORMATS_STORAGE_CHUNK_STORE_H_
