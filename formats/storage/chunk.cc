#include "formats/storage/chunk.h"

#include <xxhash.h>

#include "base/vector/loops.h"

namespace omprr {

ChunkId HashChunk(std::string_view bytes) {
  const VectorLoops::Hash hash = Loops().hash(bytes.data(), bytes.size());
  return {hash.low, hash.high};
}

uint64_t Hash64(std::string_view bytes) {
  return XXH3_64bits(bytes.data(), bytes.size());
}

}  // namespace omprr
