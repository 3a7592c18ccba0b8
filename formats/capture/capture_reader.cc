#include "formats/capture/capture_reader.h"

#include <algorithm>
#include <utility>

#include "absl/strings/str_cat.h"
#include "base/bytes.h"
#include "base/range_map.h"
#include "base/status_macros.h"
#include "base/text.h"
#include "formats/capture/message.h"

namespace omprr {
namespace {

bool IsValidTarget(const pb::Target& target, const pb::Inputs& inputs) {
  return std::cmp_less(target.region(), inputs.regions_size());
}

bool HasValidWrites(const pb::Region& region) {
  uint64_t end = 0;
  for (const pb::Region::Extent& extent : region.copied_to()) {
    if (extent.offset() < end || extent.size() == 0 ||
        !Fits(extent.offset(), extent.size(), region.contents().size())) {
      return false;
    }
    end = extent.offset() + extent.size();
  }
  return region.kind() == pb::Region::GLOBAL ? !region.never_written()
                                             : region.copied_to().empty();
}

bool HasValidNeighbour(const pb::ForeignPointer& pointer) {
  if (!pointer.has_nearby_begin() && !pointer.has_nearby_end()) return true;
  return pointer.nearby_begin() > 0 &&
         pointer.nearby_begin() < pointer.nearby_end() &&
         pointer.nearby_end() <= INT64_MAX;
}

bool IsValidRegion(const pb::Region& region, const pb::Inputs& inputs) {
  const uint64_t size = region.contents().size();
  uint64_t last_offset = 0;
  for (const pb::Region::Attachment& attachment : region.attachments()) {
    if (attachment.offset() < std::exchange(last_offset, attachment.offset()) ||
        !Fits(attachment.offset(), kWordSize, size) ||
        !IsValidTarget(attachment.target(), inputs)) {
      return false;
    }
  }
  constexpr int64_t kFarthestOrigin = int64_t{1} << 62;
  return region.has_kind() && size > 0 && HasValidWrites(region) &&
         Fits(region.address(), size, INT64_MAX) &&
         region.origin() > -kFarthestOrigin &&
         region.origin() < kFarthestOrigin &&
         std::cmp_less(region.image(), inputs.images_size());
}

}  // namespace

absl::StatusOr<std::unique_ptr<CaptureReader>> CaptureReader::Open(
    const std::string& path) {
  std::unique_ptr<CaptureReader> reader(new CaptureReader());
  RETURN_IF_ERROR(reader->Start(path));
  reader->decoder_.emplace(reader->fd());
  for (pb::Module& module : reader->mutable_modules()) {
    for (pb::Image& image : *module.mutable_images()) {
      image.mutable_contents()->clear_table();
      RETURN_IF_ERROR(WithContext(
          path, reader->Resolve(*image.mutable_contents(), kFileHeaderSize)));
    }
  }
  return reader;
}

absl::Status CaptureReader::Resolve(pb::Contents& contents,
                                    uint64_t offset) const {
  const uint64_t count = ChunkCount(contents.size());
  const auto inconsistent = [&] {
    return DamageAt(offset, "a list of chunks is inconsistent");
  };
  if (!contents.has_table()) {
    if (contents.chunk_ids().size() != count * sizeof(ChunkId) ||
        std::cmp_not_equal(contents.chunk_offsets_size(), count)) {
      return inconsistent();
    }
    for (uint64_t i = 0; i < count; ++i) {
      chunk_offsets_[ChunkIdAt(contents, i)] = contents.chunk_offsets(i);
    }
    contents.clear_chunk_offsets();
    return absl::OkStatus();
  }
  pb::Contents& table = *contents.mutable_table();
  if (count <= kMostChunksListedInline || !contents.chunk_offsets().empty() ||
      table.size() != count * sizeof(ChunkLocation)) {
    return inconsistent();
  }
  RETURN_IF_ERROR(Resolve(table, offset));
  std::string& ids = *contents.mutable_chunk_ids();
  ids.clear();
  std::string rows;
  for (uint64_t i = 0; i < ChunkCount(table.size()); ++i) {
    ASSIGN_OR_RETURN(const std::string_view bytes, Chunk(table, i));
    rows += bytes;
    size_t at = 0;
    for (; at + sizeof(ChunkLocation) <= rows.size();
         at += sizeof(ChunkLocation)) {
      const auto row = Load<ChunkLocation>(&rows[at]);
      ids += AsBytes(row.id);
      chunk_offsets_[row.id] = row.offset;
    }
    rows.erase(0, at);
  }
  contents.clear_table();
  return absl::OkStatus();
}

bool CaptureReader::IsValid(const pb::Inputs& inputs,
                            const pb::Launch& launch) const {
  for (const pb::LoadedImage& image : inputs.images()) {
    if (image.module_id() >= modules().size() ||
        std::cmp_greater_equal(image.image(),
                               modules()[image.module_id()].images_size())) {
      return false;
    }
  }
  for (const pb::Parameter& parameter : inputs.parameters()) {
    if (parameter.has_target() && !IsValidTarget(parameter.target(), inputs)) {
      return false;
    }
  }
  RangeMap<bool> taken;
  for (const pb::Region& region : inputs.regions()) {
    const uint64_t size = region.contents().size();
    if (!IsValidRegion(region, inputs) ||
        taken.Overlapping(region.address(), size) != nullptr) {
      return false;
    }
    taken.Insert(region.address(), size, true);
  }
  return std::ranges::all_of(inputs.foreign_pointers(), HasValidNeighbour) &&
         !inputs.images().empty() &&
         inputs.images(0).module_id() ==
             kernels()[launch.kernel_id()].module_id();
}

absl::StatusOr<pb::Inputs> CaptureReader::Inputs(
    const HistoryEntry& entry) const {
  const uint64_t offset =
      entry.has_outputs() && entry.completion->has_inputs_offset()
          ? entry.completion->inputs_offset()
          : entry.launch.inputs_offset();
  pb::Inputs inputs;
  RETURN_IF_ERROR(ReadMessage(fd(), offset, RecordKind::kInputs, inputs));
  uint64_t room = kMostLaunchBytes;
  for (const pb::Region& region : inputs.regions()) {
    if (region.contents().size() > room) {
      return DamageAt(offset,
                      absl::StrCat("the launch's memory is past the limit of ",
                                   ByteSize(kMostLaunchBytes)));
    }
    room -= region.contents().size();
  }
  if (!IsValid(inputs, entry.launch)) {
    return DamageAt(offset, "the inputs are inconsistent");
  }
  for (pb::Region& region : *inputs.mutable_regions()) {
    RETURN_IF_ERROR(Resolve(*region.mutable_contents(), offset));
  }
  return inputs;
}

absl::StatusOr<pb::Outputs> CaptureReader::Outputs(
    const HistoryEntry& entry, const pb::Inputs& inputs) const {
  const uint64_t offset = entry.completion->outputs_offset();
  pb::Outputs outputs;
  RETURN_IF_ERROR(ReadMessage(fd(), offset, RecordKind::kOutputs, outputs));
  if (!std::ranges::all_of(outputs.foreign_pointers(), HasValidNeighbour)) {
    return DamageAt(offset, "the outputs are inconsistent");
  }
  int64_t last_region = -1;
  for (pb::Outputs::Change& change : *outputs.mutable_changes()) {
    const int64_t region = change.region();
    if (region <= std::exchange(last_region, region) ||
        region >= inputs.regions_size() ||
        change.contents().size() != inputs.regions(region).contents().size()) {
      return DamageAt(offset, "the outputs are inconsistent");
    }
    RETURN_IF_ERROR(Resolve(*change.mutable_contents(), offset));
  }
  return outputs;
}

absl::StatusOr<std::string_view> CaptureReader::Chunk(
    const pb::Contents& contents, uint64_t index) const {
  const auto found = chunk_offsets_.find(ChunkIdAt(contents, index));
  if (found == chunk_offsets_.end()) {
    return absl::DataLossError("damaged: a chunk of memory is missing");
  }
  ASSIGN_OR_RETURN(const ChunkDecoder::Chunk chunk,
                   decoder_->Read({found->first, found->second}));
  if (chunk.bytes.size() != ChunkLength(contents.size(), index)) {
    return DamageAt(found->second, "the chunk has the wrong length");
  }
  return chunk.bytes;
}

absl::StatusOr<pb::Inputs> CaptureReader::ReadInputs(
    const HistoryEntry& entry) const {
  if (entry.end_is_lost) {
    return absl::DataLossError(
        absl::StrCat(path(), ": damaged: the end of the launch is lost"));
  }
  return WithContext(path(), Inputs(entry));
}

absl::StatusOr<pb::Outputs> CaptureReader::ReadOutputs(
    const HistoryEntry& entry, const pb::Inputs& inputs) const {
  return WithContext(path(), Outputs(entry, inputs));
}

absl::StatusOr<std::string_view> CaptureReader::ReadChunk(
    const pb::Contents& contents, uint64_t index) const {
  return WithContext(path(), Chunk(contents, index));
}

void CaptureReader::AddChunkOffsets(pb::Contents& contents) const {
  for (uint64_t i = 0; i < ChunkCount(contents.size()); ++i) {
    const auto found = chunk_offsets_.find(ChunkIdAt(contents, i));
    contents.add_chunk_offsets(found == chunk_offsets_.end() ? 0
                                                             : found->second);
  }
}

absl::StatusOr<std::string> CaptureReader::ReadContents(
    const pb::Contents& contents) const {
  std::string bytes;
  for (uint64_t i = 0; i < ChunkCount(contents.size()); ++i) {
    ASSIGN_OR_RETURN(const std::string_view chunk, ReadChunk(contents, i));
    bytes += chunk;
  }
  return bytes;
}

}  // namespace omprr
