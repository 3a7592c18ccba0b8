#ifndef OMPRR_FORMATS_CAPTURE_CONTENTS_H_
#define OMPRR_FORMATS_CAPTURE_CONTENTS_H_

#include <cstdint>

#include "base/bytes.h"
#include "formats/capture/capture.pb.h"
#include "formats/storage/chunk.h"

namespace omprr {

// The id of one chunk of `contents`.
inline ChunkId ChunkIdAt(const pb::Contents& contents, uint64_t index) {
  return Load<ChunkId>(&contents.chunk_ids()[index * sizeof(ChunkId)]);
}

// Adds a chunk of `length` bytes to the end of `contents`.
inline void AppendChunkId(const ChunkId& id, uint64_t length,
                          pb::Contents& contents) {
  contents.mutable_chunk_ids()->append(AsBytes(id));
  contents.set_size(contents.size() + length);
}

}  // namespace omprr

#endif  // OMPRR_FORMATS_CAPTURE_CONTENTS_H_
