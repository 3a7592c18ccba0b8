#include "formats/storage/chunk_decoder.h"

#include <zstd.h>

#include <ranges>
#include <utility>

#include "absl/strings/str_cat.h"
#include "base/bytes.h"
#include "base/status_macros.h"

namespace omprr {
namespace {

bool ApplyPatch(std::string_view patch, std::string& bytes) {
  for (patch.remove_prefix(kWordSize); patch.size() >= sizeof(PatchRun);) {
    const auto run = Load<PatchRun>(patch);
    patch.remove_prefix(sizeof(run));
    if (run.size > patch.size() || !Fits(run.offset, run.size, bytes.size())) {
      return false;
    }
    patch.copy(&bytes[run.offset], run.size);
    patch.remove_prefix(run.size);
  }
  return patch.empty();
}

}  // namespace

void ChunkDecoder::FreeContext::operator()(ZSTD_DCtx* context) const {
  ZSTD_freeDCtx(context);
}

absl::StatusOr<ChunkDecoder::Chunk> ChunkDecoder::Read(uint64_t offset) {
  if (std::exchange(last_offset_, 0) != offset || offset == 0) {
    ASSIGN_OR_RETURN(last_, Decode(offset));
  }
  last_offset_ = offset;
  return last_;
}

absl::StatusOr<ChunkDecoder::Chunk> ChunkDecoder::Read(
    const ChunkLocation& location) {
  ASSIGN_OR_RETURN(const Chunk chunk, Read(location.offset));
  if (chunk.id != location.id) {
    return DamageAt(location.offset, "the chunk does not match its id");
  }
  return chunk;
}

absl::StatusOr<ChunkDecoder::Chunk> ChunkDecoder::Decode(uint64_t offset) {
  std::vector<std::pair<uint64_t, std::string>> patches;
  ASSIGN_OR_RETURN(RecordHeader header, ReadUnchecked(fd_, offset, bytes_));
  while (header.kind == RecordKind::kPatchChunk) {
    RETURN_IF_ERROR(CheckPayload(header, PayloadChecksum(bytes_)));
    if (patches.size() == kMostPatchDepth) {
      return DamageAt(offset,
                      absl::StrCat("the chunk's patches are past the limit of ",
                                   kMostPatchDepth));
    }
    if (bytes_.size() < kWordSize || Load<uint64_t>(bytes_) >= header.offset) {
      return DamageAt(header.offset, "the patch has no earlier chunk");
    }
    const auto base =
        Load<uint64_t>(patches.emplace_back(header.offset, bytes_).second);
    ASSIGN_OR_RETURN(header, ReadUnchecked(fd_, base, bytes_));
  }
  if (!IsChunk(header.kind)) {
    return DamageAt(header.offset, "the record is not of the expected kind");
  }
  // A raw chunk's checksum is half of its id, so one pass gives both.
  ChunkId id = HashChunk(bytes_);
  RETURN_IF_ERROR(CheckPayload(header, id[0]));
  const bool is_compressed = header.kind == RecordKind::kCompressedChunk;
  if (is_compressed) RETURN_IF_ERROR(Decompress(header));
  for (const auto& [record, patch] : std::views::reverse(patches)) {
    if (!ApplyPatch(patch, bytes_)) {
      return DamageAt(record, "the patch does not fit its chunk");
    }
  }
  if (is_compressed || !patches.empty()) id = HashChunk(bytes_);
  return Chunk{bytes_, id, static_cast<uint32_t>(patches.size()),
               header.offset};
}

absl::Status ChunkDecoder::Decompress(const RecordHeader& header) {
  if (context_ == nullptr) context_.reset(ZSTD_createDCtx());
  if (context_ == nullptr) return absl::ResourceExhaustedError("out of memory");
  compressed_.assign(bytes_);
  bytes_.resize(kChunkSize);
  const size_t size =
      ZSTD_decompressDCtx(context_.get(), bytes_.data(), kChunkSize,
                          compressed_.data(), compressed_.size());
  if (ZSTD_isError(size)) {
    return DamageAt(
        header.offset,
        absl::StrCat("the chunk is not zstd data of 64 KiB or less: ",
                     ZSTD_getErrorName(size)));
  }
  bytes_.resize(size);
  return absl::OkStatus();
}

}  // namespace omprr
