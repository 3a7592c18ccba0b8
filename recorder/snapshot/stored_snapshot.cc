#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "base/bytes.h"
#include "base/status_macros.h"
#include "recorder/snapshot/reachable_memory.h"
#include "recorder/snapshot/region_surveys.h"
#include "recorder/snapshot/snapshot.h"
#include "recorder/snapshot/untouched_chunks.h"

namespace omprr {
namespace {

using Region = ReachableMemory::Region;

constexpr char kZeros[kChunkSize] = {};

// Worth a question to Linux.
constexpr uint64_t kSmallestMaybeUntouched = 8 * kChunkSize;

const SurveyedChunk* At(const Survey& survey, uint64_t index) {
  return survey.chunks.empty() ? nullptr : &survey.chunks[index];
}

class StoredSnapshot final : public Snapshot {
 public:
  explicit StoredSnapshot(const SnapshotSource& source)
      : source_(source), space_(source), reader_(source) {}

  absl::Status TakeBefore(CaptureWriter& writer, pb::Launch& launch) override {
    launch.set_origin(pb::Launch::RECORDED);
    reach_.emplace(source_, space_, inputs_, *launch.mutable_caveats());
    RegionSurveys surveys(source_, space_, *reach_,
                          RegionSurveys::Purpose::kStoringInputs);
    RETURN_IF_ERROR(reach_->Explore([&](ReachableMemory::Scan& scan) {
      return StoreInput(scan, surveys.Of(scan.index()), writer);
    }));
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
    RegionSurveys surveys(source_, space_, *reach_,
                          RegionSurveys::Purpose::kStoringOutputs);
    for (uint32_t i = 0; i < reach_->regions().size(); ++i) {
      // Nobody sees a private copy again.
      if (inputs_.regions(i).kind() == pb::Region::PRIVATE) continue;
      if (inputs_.regions(i).is_new()) StoreZeros(i, writer);
      RETURN_IF_ERROR(StoreOutput(i, surveys.Of(i), foreign, writer));
    }
    return writer.status();
  }

  pb::Inputs* inputs() override { return &inputs_; }
  const pb::Outputs* outputs() const override {
    return outputs_.has_value() ? &*outputs_ : nullptr;
  }

 private:
  struct Stored {
    ChunkId id;
    // Empty if there was no need to copy them.
    std::string_view bytes;
    bool is_known_to_be_plain;
  };

  absl::Status StoreInput(ReachableMemory::Scan& scan, const Survey& survey,
                          CaptureWriter& writer) {
    const Region& region = reach_->regions()[scan.index()];
    const auto [address, size] = region.memory.extent;
    pb::Contents& contents =
        *inputs_.mutable_regions(scan.index())->mutable_contents();
    const std::string_view last_ids = region.allocation == nullptr
                                          ? std::string_view()
                                          : region.allocation->last_chunk_ids;
    std::vector<bool> untouched;
    if (region.allocation != nullptr && last_ids.empty() &&
        !region.allocation->may_hold_pointers &&
        region.memory.InPlace().size() >= kSmallestMaybeUntouched) {
      untouched = FindUntouchedChunks(address, size, space_.host_mappings());
    }
    reader_.Open(region.memory);
    for (uint64_t i = 0; i < ChunkCount(size); ++i) {
      // The host, too, often changes little between two launches.
      std::optional<ChunkId> earlier;
      if (i * sizeof(ChunkId) < last_ids.size())
        earlier = Load<ChunkId>(&last_ids[i * sizeof(ChunkId)]);
      Stored chunk = {.bytes = {kZeros, ChunkLength(size, i)}};
      if (!untouched.empty() && untouched[i]) {
        chunk.id = writer.AddChunk(chunk.bytes);
      } else {
        ASSIGN_OR_RETURN(chunk, StoreChunk(region, survey, i, earlier, writer));
      }
      AppendChunkId(chunk.id, ChunkLength(size, i), contents);
      if (chunk.is_known_to_be_plain && !scan.HasAttachmentIn(i)) continue;
      ASSIGN_OR_RETURN(const std::string_view bytes,
                       BytesOf(region, i, chunk, writer));
      RETURN_IF_ERROR(scan.FollowAttachments(i * kChunkSize, bytes));
      UnlessKnownToBePlain(region, chunk.id, [&] {
        return scan.FollowWords(i * kChunkSize, bytes);
      });
    }
    return absl::OkStatus();
  }

  absl::Status StoreOutput(uint32_t index, const Survey& survey,
                           ForeignPointers& foreign, CaptureWriter& writer) {
    const Region& region = reach_->regions()[index];
    const pb::Contents& before = inputs_.regions(index).contents();
    pb::Contents after;
    reader_.Open(region.memory);
    for (uint64_t i = 0; i < ChunkCount(before.size()); ++i) {
      const ChunkId earlier = ChunkIdAt(before, i);
      ASSIGN_OR_RETURN(const Stored chunk,
                       StoreChunk(region, survey, i, earlier, writer));
      AppendChunkId(chunk.id, ChunkLength(before.size(), i), after);
      if (chunk.id == earlier || chunk.is_known_to_be_plain) continue;
      ASSIGN_OR_RETURN(const std::string_view bytes,
                       BytesOf(region, i, chunk, writer));
      RETURN_IF_ERROR(FindNewPointers(index, i * kChunkSize, bytes, chunk.id,
                                      foreign, writer));
    }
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

  // An allocator without headers may start a new object where an old one ends.
  bool LeadsToKnownMemory(uint64_t word) const {
    if (!space_.IsDeviceAddress(word)) return false;
    if (!source_.is_cpu || !source_.own_image().uses_allocator ||
        source_.table.allocations().Containing(word) != nullptr)
      return true;
    const std::optional<OutsideObject> next = source_.memory.NewObjectAt(word);
    return !next.has_value() || next->extent.begin != word;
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
            if (!LeadsToKnownMemory(word) &&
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
      if (word == Load<uint64_t>(&before[at]) || LeadsToKnownMemory(word))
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

  // The reader has the region open. Only what the capture lacks is copied.
  absl::StatusOr<Stored> StoreChunk(const Region& region, const Survey& survey,
                                    uint64_t index,
                                    const std::optional<ChunkId>& earlier,
                                    CaptureWriter& writer) {
    const SurveyedChunk* surveyed = At(survey, index);
    if (surveyed != nullptr && writer.HasChunk(surveyed->id))
      return Stored{surveyed->id, {}, surveyed->is_plain};
    ASSIGN_OR_RETURN(
        std::string_view bytes, reader_.Chunk(index, [&](uint64_t next) {
          return surveyed == nullptr ||
                 (survey.chunks[next].id != survey.chunks[next - 1].id &&
                  !writer.HasChunk(survey.chunks[next].id));
        }));
    // A library may be writing there, and an id must match what is stored.
    if (!region.memory.InPlace().empty()) bytes = copy_.assign(bytes);
    const ChunkId id = writer.AddChunk(bytes, earlier);
    RETURN_IF_ERROR(writer.status());
    return Stored{
        id, bytes,
        surveyed != nullptr && surveyed->is_plain && surveyed->id == id};
  }

  // The capture is nearer than a GPU.
  absl::StatusOr<std::string_view> BytesOf(const Region& region, uint64_t index,
                                           const Stored& chunk,
                                           CaptureWriter& writer) {
    if (!chunk.bytes.empty()) return chunk.bytes;
    if (const std::string_view all = region.memory.InPlace(); !all.empty())
      return all.substr(index * kChunkSize, kChunkSize);
    ASSIGN_OR_RETURN(copy_, writer.ReadChunk(chunk.id));
    return copy_;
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
