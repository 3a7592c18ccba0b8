#include "formats/storage/chunk_store.h"

#include "base/bytes.h"
#include "base/status_macros.h"
#include "base/vector/loops.h"

namespace omprr {
namespace {

// Below this, reading the earlier chunk back costs more than it can save.
constexpr size_t kSmallestPatched = 256;

// False if the runs would take `patch` past `most` bytes.
bool AppendRuns(std::string_view old, std::string_view now, size_t most,
                std::string& patch) {
  const auto next_difference = [&](size_t from) {
    return from + Loops().find_difference(old.data() + from, now.data() + from,
                                          now.size() - from);
  };
  for (size_t begin = next_difference(0); begin < now.size();) {
    // A gap shorter than a run's header is cheaper to include.
    size_t end = begin + 1;
    for (size_t at = end; at < now.size() && at <= end + sizeof(PatchRun);
         ++at) {
      if (old[at] != now[at]) end = at + 1;
    }
    if (patch.size() + sizeof(PatchRun) + end - begin > most) return false;
    patch.append(AsBytes(PatchRun{static_cast<uint16_t>(begin),
                                  static_cast<uint16_t>(end - begin)}));
    patch.append(now.substr(begin, end - begin));
    begin = next_difference(end);
  }
  return true;
}

}  // namespace

ChunkId ChunkStore::Add(std::string_view bytes,
                        const std::optional<ChunkId>& earlier) {
  const ChunkId id = HashChunk(bytes);
  if (Contains(id)) return id;
  const std::string_view patch =
      earlier.has_value() ? Patch(id, bytes, *earlier) : std::string_view();
  const std::string_view compressed =
      !patch.empty() && patch.size() <= bytes.size() / 16
          ? std::string_view()
          : compressor_.Compress(bytes, file_.time_waited());
  RecordHeader record;
  if (!compressed.empty() &&
      (patch.empty() || compressed.size() <= patch.size())) {
    record = file_.Append(RecordKind::kCompressedChunk, compressed);
  } else if (!patch.empty()) {
    record = file_.Append(RecordKind::kPatchChunk, patch);
  } else {
    record = file_.Append(RecordKind::kRawChunk, bytes, id[0]);
  }
  offsets_[id] = record.offset;
  return id;
}

std::string_view ChunkStore::Patch(const ChunkId& id, std::string_view bytes,
                                   const ChunkId& earlier) {
  if (bytes.size() < kSmallestPatched || !Contains(earlier)) return {};
  absl::StatusOr<ChunkDecoder::Chunk> base = ReadBack(earlier);
  if (!base.ok() || base->bytes.size() != bytes.size()) return {};
  const size_t changed = Loops().count_different_bytes(
      base->bytes.data(), bytes.data(), bytes.size());
  changed_bytes_[{earlier, id}] = changed;
  if (changed > bytes.size() / 4) return {};

  uint64_t base_offset = OffsetOf(earlier);
  if (base->depth == kMostPatchDepth) {
    // One patch then stands for the whole chain.
    base_offset = base->root;
    base = decoder_.Read(base_offset);
    if (!base.ok()) return {};
  }
  scratch_ = AsBytes(base_offset);
  if (!AppendRuns(base->bytes, bytes, bytes.size() / 2, scratch_)) return {};
  return scratch_;
}

uint64_t ChunkStore::OffsetOf(const ChunkId& id) const {
  const auto found = offsets_.find(id);
  return found == offsets_.end() ? 0 : found->second;
}

absl::StatusOr<ChunkDecoder::Chunk> ChunkStore::ReadBack(const ChunkId& id) {
  const uint64_t offset = OffsetOf(id);
  if (offset == 0) return absl::InternalError("a chunk was never stored");
  if (offset >= file_.flushed_size()) RETURN_IF_ERROR(file_.Flush());
  return decoder_.Read({id, offset});
}

absl::StatusOr<std::string_view> ChunkStore::Read(const ChunkId& id) {
  ASSIGN_OR_RETURN(const ChunkDecoder::Chunk chunk, ReadBack(id));
  return chunk.bytes;
}

absl::StatusOr<uint64_t> ChunkStore::CountChangedBytes(const ChunkId& before,
                                                       const ChunkId& after) {
  if (before == after) return 0;
  const auto known = changed_bytes_.find(std::pair(before, after));
  if (known != changed_bytes_.end()) return known->second;
  ASSIGN_OR_RETURN(scratch_, Read(before));
  ASSIGN_OR_RETURN(const std::string_view bytes, Read(after));
  return changed_bytes_[{before, after}] = Loops().count_different_bytes(
             scratch_.data(), bytes.data(),
             std::min(scratch_.size(), bytes.size()));
}

}  // namespace omprr
