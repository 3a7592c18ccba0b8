#include "formats/chunk.h"

#include <xxhash.h>
#include <zstd.h>

#include "absl/strings/str_cat.h"
#include "base/bytes.h"
#include "base/status_macros.h"

namespace omprr {
namespace {

enum class Codec : uint32_t { kRaw = 0, kZstd = 1 };

struct ChunkHeader {
  ChunkId id;
  uint32_t size;
  Codec codec;
};
static_assert(sizeof(ChunkHeader) == 24);

constexpr int kCompressionLevel = 1;
constexpr int kMostChunksSkipped = 32;
constexpr size_t kSmallestCompressed = 128;

}  // namespace

ChunkId HashChunk(std::string_view bytes) {
  const XXH128_hash_t hash = XXH3_128bits(bytes.data(), bytes.size());
  return {hash.low64, hash.high64};
}

uint64_t Hash64(std::string_view bytes) {
  return XXH3_64bits(bytes.data(), bytes.size());
}

void ChunkIndex::FreeContext::operator()(ZSTD_DCtx* context) const {
  ZSTD_freeDCtx(context);
}

absl::StatusOr<std::string_view> ChunkIndex::Read(const ChunkId& id) {
  const auto found = offsets_.find(id);
  if (found == offsets_.end()) {
    return absl::DataLossError(absl::StrCat(
        "damaged: chunk ", absl::Hex(id[0], absl::kZeroPad16), " is missing"));
  }
  const uint64_t offset = found->second;
  if (std::exchange(last_offset_, 0) != offset) {
    RETURN_IF_ERROR(ReadRecord(fd_, offset, RecordKind::kChunk, payload_));
    ASSIGN_OR_RETURN(last_bytes_, Decode(offset));
  }
  last_offset_ = offset;
  return last_bytes_;
}

absl::StatusOr<std::string_view> ChunkIndex::Decode(uint64_t offset) {
  if (payload_.size() < sizeof(ChunkHeader)) {
    return DamageAt(offset, "the chunk has no header");
  }
  const auto header = Load<ChunkHeader>(payload_.data());
  std::string_view bytes = std::string_view(payload_).substr(sizeof(header));
  if (header.codec == Codec::kZstd) {
    if (context_ == nullptr) context_.reset(ZSTD_createDCtx());
    decompressed_.resize(kChunkSize);
    const size_t size =
        ZSTD_decompressDCtx(context_.get(), decompressed_.data(), kChunkSize,
                            bytes.data(), bytes.size());
    if (ZSTD_isError(size)) return DamageAt(offset, ZSTD_getErrorName(size));
    bytes = {decompressed_.data(), size};
  } else if (header.codec != Codec::kRaw) {
    return DamageAt(offset, "the chunk has an unknown codec");
  }
  if (bytes.size() != header.size) {
    return DamageAt(offset, "the chunk has the wrong length");
  }
  return bytes;
}

void ChunkEncoder::FreeContext::operator()(ZSTD_CCtx* context) const {
  ZSTD_freeCCtx(context);
}

uint64_t ChunkEncoder::Append(RecordWriter& file, const ChunkId& id,
                              std::string_view bytes) {
  const std::string_view compressed = Compress(bytes);
  const ChunkHeader header = {
      .id = id,
      .size = static_cast<uint32_t>(bytes.size()),
      .codec = compressed.empty() ? Codec::kRaw : Codec::kZstd};
  return file.Append(RecordKind::kChunk, AsBytes(header),
                     compressed.empty() ? bytes : compressed);
}

std::string_view ChunkEncoder::Compress(std::string_view bytes) {
  if (bytes.size() < kSmallestCompressed) return {};
  if (left_to_skip_ > 0) {
    --left_to_skip_;
    return {};
  }
  if (context_ == nullptr) context_.reset(ZSTD_createCCtx());
  if (context_ == nullptr) return {};
  compressed_.resize(kChunkSize);
  // zstd fails if the result does not fit, that is, saves less than an eighth.
  const size_t size = ZSTD_compressCCtx(
      context_.get(), compressed_.data(), bytes.size() - bytes.size() / 8,
      bytes.data(), bytes.size(), kCompressionLevel);
  if (!ZSTD_isError(size)) {
    skip_after_failure_ = 0;
    return {compressed_.data(), size};
  }
  if (bytes.size() == kChunkSize) {
    left_to_skip_ = skip_after_failure_;
    skip_after_failure_ =
        std::min(2 * skip_after_failure_ + 1, kMostChunksSkipped);
  }
  return {};
}

}  // namespace omprr
