#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "base/bytes.h"
#include "base/status_macros.h"
#include "recorder/snapshot/chunk_survey.h"
#include "recorder/snapshot/reachable_memory.h"
#include "recorder/snapshot/snapshot.h"
#include "recorder/snapshot/untouched_chunks.h"

namespace omprr {
namespace {

using Region = ReachableMemory::Region;

constexpr char kZeros[kChunkSize] = {};

const SurveyedChunk* At(const std::vector<SurveyedChunk>& survey,
                        uint64_t offset) {
  return survey.empty() ? nullptr : &survey[offset / kChunkSize];
}

class StoredSnapshot final : public Snapshot {
 public:
  explicit StoredSnapshot(const SnapshotSource& source)
      : source_(source), space_(source), reader_(source) {}

  absl::Status TakeBefore(CaptureWriter& writer, pb::Launch& launch) override {
    launch.set_origin(pb::Launch::RECORDED);
    reach_.emplace(source_, space_, inputs_, *launch.mutable_caveats());
    RETURN_IF_ERROR(reach_->Explore(
        [&](ReachableMemory::Scan& scan) { return StoreInput(scan, writer); }));
    for (const auto& [image, added] : reach_->images()) {
      inputs_.mutable_images(added)->set_module_id(source_.module_id(image));
    }
    return writer.status();
  }

  absl::Status TakeAfter(CaptureWriter& writer,
                         pb::Completion& completion) override {
    space_.ForgetHostMappings();
    last_plain_chunk_.reset();
    ForeignPointers foreign(source_, space_,
                            *outputs_.emplace().mutable_foreign_pointers(),
                            *completion.mutable_caveats());
    for (uint32_t i = 0; i < reach_->regions().size(); ++i) {
      // Nobody sees a private copy again.
      if (inputs_.regions(i).kind() == pb::Region::PRIVATE) continue;
      if (inputs_.regions(i).is_new()) StoreZeros(i, writer);
      RETURN_IF_ERROR(StoreOutput(i, foreign, writer));
    }
    return writer.status();
  }

  pb::Inputs* inputs() override { return &inputs_; }
  const pb::Outputs* outputs() const override {
    return outputs_.has_value() ? &*outputs_ : nullptr;
  }

 private:
  absl::Status StoreInput(ReachableMemory::Scan& scan, CaptureWriter& writer) {
    const Region& region = reach_->regions()[scan.index()];
    pb::Contents& contents =
        *inputs_.mutable_regions(scan.index())->mutable_contents();
    const std::string_view last_ids = region.allocation == nullptr
                                          ? std::string_view()
                                          : region.allocation->last_chunk_ids;
    // New memory will be copied and hashed anyway.
    const bool is_new = region.allocation != nullptr && last_ids.empty();
    std::vector<SurveyedChunk> survey;
    std::vector<bool> untouched;
    if (IsLargeAndInPlace(region) && !is_new) {
      survey = SurveyChunks(reader_.InPlace(region.memory), &space_.filter());
    } else if (IsLargeAndInPlace(region) &&
               !region.allocation->may_hold_pointers) {
      untouched = FindUntouchedChunks(region.memory.extent.begin,
                                      region.memory.extent.size,
                                      space_.host_mappings());
    }
    return reader_.ForEachChunk(region.memory, [&](uint64_t offset,
                                                   std::string_view chunk) {
      if (!untouched.empty() && untouched[offset / kChunkSize]) {
        chunk = {kZeros, chunk.size()};
      }
      // The host, too, often changes little between two launches.
      std::optional<ChunkId> earlier;
      const size_t position = offset / kChunkSize * sizeof(ChunkId);
      if (position < last_ids.size()) {
        earlier = Load<ChunkId>(&last_ids[position]);
      }
      const SurveyedChunk* surveyed = At(survey, offset);
      const ChunkId id = StoreChunk(region, chunk, surveyed, earlier, writer);
      AppendChunkId(id, chunk.size(), contents);
      RETURN_IF_ERROR(scan.FollowAttachments(offset, chunk));
      if (surveyed == nullptr || !surveyed->is_plain || surveyed->id != id) {
        UnlessKnownToBePlain(region, id,
                             [&] { return scan.FollowWords(offset, chunk); });
      }
      return writer.status();
    });
  }

  absl::Status StoreOutput(uint32_t index, ForeignPointers& foreign,
                           CaptureWriter& writer) {
    const Region& region = reach_->regions()[index];
    const pb::Contents& before = inputs_.regions(index).contents();
    std::vector<SurveyedChunk> survey;
    if (IsLargeAndInPlace(region)) {
      survey = SurveyChunks(reader_.InPlace(region.memory), nullptr);
    }
    pb::Contents after;
    RETURN_IF_ERROR(reader_.ForEachChunk(
        region.memory, [&](uint64_t offset, std::string_view chunk) {
          const ChunkId earlier = ChunkIdAt(before, offset / kChunkSize);
          const ChunkId id =
              StoreChunk(region, chunk, At(survey, offset), earlier, writer);
          AppendChunkId(id, chunk.size(), after);
          return id == earlier ? writer.status()
                               : FindNewPointers(index, offset, chunk, id,
                                                 foreign, writer);
        }));
    const bool is_changed = after.chunk_ids() != before.chunk_ids();
    if (region.allocation != nullptr) {
      region.allocation->last_chunk_ids = after.chunk_ids();
      region.allocation->may_be_written |= is_changed;
    }
    if (is_changed) {
      pb::Outputs::Change& change = *outputs_->add_changes();
      change.set_region(index);
      *change.mutable_contents() = std::move(after);
    }
    return absl::OkStatus();
  }

  // Looks for addresses outside the device that the kernel has stored.
  absl::Status FindNewPointers(uint32_t index, uint64_t offset,
                               std::string_view chunk, const ChunkId& id,
                               ForeignPointers& foreign,
                               CaptureWriter& writer) {
    const pb::Region& record = inputs_.regions(index);
    std::vector<size_t> positions;
    UnlessKnownToBePlain(reach_->regions()[index], id, [&] {
      return space_.ForEachAddress(
          record.address() + offset, chunk, [&](size_t at, uint64_t word) {
            if (!space_.IsDeviceAddress(word) &&
                !reach_->AddImport(word, *outputs_->mutable_imports()) &&
                foreign.MattersAsOutput(word)) {
              positions.push_back(at);
            }
          });
    });
    if (positions.empty()) return writer.status();
    ASSIGN_OR_RETURN(
        const std::string_view before,
        writer.ReadChunk(ChunkIdAt(record.contents(), offset / kChunkSize)));
    for (const size_t at : positions) {
      const auto word = Load<uint64_t>(&chunk[at]);
      // An earlier word may have led to the same new object.
      if (word == Load<uint64_t>(&before[at]) || space_.IsDeviceAddress(word))
        continue;
      if (!reach_->AddNewObject(word, index)) foreign.NoteOutput(word, record);
    }
    return writer.status();
  }

  void StoreZeros(uint32_t index, CaptureWriter& writer) {
    const uint64_t size = reach_->regions()[index].memory.extent.size;
    for (uint64_t i = 0; i < ChunkCount(size); ++i) {
      const std::string_view chunk(kZeros, ChunkLength(size, i));
      AppendChunkId(writer.AddChunk(chunk), chunk.size(),
                    *inputs_.mutable_regions(index)->mutable_contents());
    }
  }

  // Such a region is worth a few threads, or a question to Linux.
  bool IsLargeAndInPlace(const Region& region) const {
    return reader_.InPlace(region.memory).size() >= RegionReader::kCopySize;
  }

  // `chunk` may become a copy of itself. `surveyed` may be null.
  ChunkId StoreChunk(const Region& region, std::string_view& chunk,
                     const SurveyedChunk* surveyed,
                     const std::optional<ChunkId>& earlier,
                     CaptureWriter& writer) {
    if (surveyed != nullptr && writer.HasChunk(surveyed->id)) {
      return surveyed->id;
    }
    // A library may be writing there, and an id must match what is stored.
    if (region.memory.is_on_host) chunk = copy_.assign(chunk);
    return writer.AddChunk(chunk, earlier);
  }

  // Constant arrays repeat one chunk, which needs only one scan. `scan` returns
  // false if the chunk is plain.
  template <typename Scan>
  void UnlessKnownToBePlain(const Region& region, const ChunkId& id,
                            Scan scan) {
    const bool is_aligned = region.memory.extent.begin % kWordSize == 0;
    if (is_aligned && id == last_plain_chunk_) return;
    if (!scan() && is_aligned) last_plain_chunk_ = id;
  }

  const SnapshotSource& source_;
  AddressSpace space_;
  RegionReader reader_;
  pb::Inputs inputs_;
  std::optional<pb::Outputs> outputs_;
  std::optional<ReachableMemory> reach_;
  std::optional<ChunkId> last_plain_chunk_;
  std::string copy_;
};

}  // namespace

std::unique_ptr<Snapshot> NewStoredSnapshot(const SnapshotSource& source) {
  return std::make_unique<StoredSnapshot>(source);
}

}  // namespace omprr
