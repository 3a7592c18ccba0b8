// The part of CaptureReader that serves `omprr check`.

#include <algorithm>

#include "base/progress.h"
#include "base/status_macros.h"
#include "formats/capture/capture_reader.h"

namespace omprr {

class CaptureReader::Verifier {
 public:
  explicit Verifier(const CaptureReader& reader)
      : reader_(reader), losses_(reader.mutable_losses()) {}

  // In file order, which is the quickest.
  void CheckRecords() {
    Progress progress("checking", reader_.file_size());
    uint64_t done = 0;
    const FoundIndex rebuilt = RebuildIndex(
        reader_.fd(), reader_.file_size(), losses_,
        [&](const RecordHeader& header) {
          losses_.AddDamage(CheckMemory(header));
          progress.Advance(header.end() - std::exchange(done, header.end()));
        });
    if (losses_.damage().empty() &&
        rebuilt.index.SerializeAsString() !=
            reader_.index().index.SerializeAsString()) {
      losses_.AddDamage(DamageAt(reader_.index().history_end,
                                 "the index does not match the file"));
    }
  }

  void CheckReferences() {
    for (const pb::Module& module : reader_.modules()) {
      absl::Status status;
      for (const pb::Image& image : module.images()) {
        status.Update(CheckPresent(image.contents()));
      }
      losses_.AddDamage(status);
      modules_.push_back(status);
    }
    Progress progress("checking launches", reader_.totals().launches());
    for (const HistoryEntry& entry : reader_.launches()) {
      progress.Advance();
      const absl::Status status =
          entry.captured() ? CheckLaunch(entry) : absl::OkStatus();
      losses_.AddDamage(status);
      if (!status.ok()) losses_.AddLaunch(entry.launch.index());
    }
  }

 private:
  struct SoundChunk {
    ChunkId id;
    uint32_t size;
  };

  absl::Status CheckMemory(const RecordHeader& header) {
    if (!IsChunk(header.kind)) {
      return ReadRecord(reader_.fd(), header.offset, header.kind, payload_);
    }
    ASSIGN_OR_RETURN(const ChunkDecoder::Chunk chunk,
                     reader_.decoder_->Read(header.offset));
    sound_[header.offset] = {chunk.id,
                             static_cast<uint32_t>(chunk.bytes.size())};
    return absl::OkStatus();
  }

  absl::Status CheckPresent(const pb::Contents& contents) const {
    for (uint64_t i = 0; i < ChunkCount(contents.size()); ++i) {
      const ChunkId id = ChunkIdAt(contents, i);
      const auto chunk = sound_.find(reader_.chunk_offsets_.at(id));
      // Reading it again gives the cause.
      if (chunk == sound_.end() || chunk->second.id != id ||
          chunk->second.size != ChunkLength(contents.size(), i)) {
        RETURN_IF_ERROR(reader_.Chunk(contents, i).status());
      }
    }
    return absl::OkStatus();
  }

  absl::Status CheckLaunch(const HistoryEntry& entry) const {
    ASSIGN_OR_RETURN(const pb::Inputs inputs, reader_.Inputs(entry));
    for (const pb::LoadedImage& image : inputs.images()) {
      RETURN_IF_ERROR(modules_[image.module_id()]);
    }
    for (const pb::Region& region : inputs.regions()) {
      RETURN_IF_ERROR(CheckPresent(region.contents()));
    }
    if (!entry.has_outputs()) return absl::OkStatus();
    ASSIGN_OR_RETURN(const pb::Outputs outputs, reader_.Outputs(entry, inputs));
    for (const pb::Outputs::Change& change : outputs.changes()) {
      RETURN_IF_ERROR(CheckPresent(change.contents()));
    }
    return absl::OkStatus();
  }

  const CaptureReader& reader_;
  Losses& losses_;
  // By position.
  absl::flat_hash_map<uint64_t, SoundChunk> sound_;
  std::vector<absl::Status> modules_;
  std::string payload_;
};

absl::Status CaptureReader::Verify() {
  Verifier verifier(*this);
  verifier.CheckRecords();
  verifier.CheckReferences();
  return CheckEnded();
}

}  // namespace omprr
