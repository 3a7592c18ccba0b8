#ifndef OMPRR_REPLAYER_RUN_CHUNK_SOURCE_H_
#define OMPRR_REPLAYER_RUN_CHUNK_SOURCE_H_

#include <cstdint>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "base/file.h"
#include "base/status_macros.h"
#include "formats/capture/contents.h"
#include "formats/storage/chunk_decoder.h"

namespace omprr {

// Marks an offset in a plan's scratch file.
inline constexpr uint64_t kInScratch = uint64_t{1} << 63;

// Reads the memory that a plan locates in its capture.
class ChunkSource {
 public:
  ChunkSource(int fd, std::string path)
      : decoder_(fd), path_(std::move(path)) {}

  // An empty path closes it.
  absl::Status OpenScratch(const std::string& path) {
    scratch_ = Descriptor();
    if (!path.empty()) {
      ASSIGN_OR_RETURN(scratch_, OpenRegularFile(path));
    }
    return absl::OkStatus();
  }

  // The bytes last until the next call.
  absl::StatusOr<std::string_view> Read(const pb::Contents& contents,
                                        uint64_t index) {
    const uint64_t offset = contents.chunk_offsets(index);
    if ((offset & kInScratch) != 0) {
      bytes_.resize(ChunkLength(contents.size(), index));
      RETURN_IF_ERROR(ReadAt(scratch_.get(), offset & ~kInScratch, bytes_));
      return bytes_;
    }
    ASSIGN_OR_RETURN(
        const ChunkDecoder::Chunk chunk,
        WithContext(path_,
                    decoder_.Read({ChunkIdAt(contents, index), offset})));
    if (chunk.bytes.size() == ChunkLength(contents.size(), index))
      return chunk.bytes;
    return WithContext(path_,
                       DamageAt(offset, "the chunk has the wrong length"));
  }

 private:
  ChunkDecoder decoder_;
  std::string path_;
  Descriptor scratch_;
  std::string bytes_;
};

}  // namespace omprr

#endif  // OMPRR_REPLAYER_RUN_CHUNK_SOURCE_H_
