#include <algorithm>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "base/bytes.h"
#include "base/status_macros.h"
#include "recorder/snapshot/portable_pointers.h"
#include "recorder/snapshot/reachable_memory.h"
#include "recorder/snapshot/region_surveys.h"
#include "recorder/snapshot/snapshot.h"
#include "recorder/snapshot/summariser.h"

namespace omprr {
namespace {

// One pointer's share of VariableHash.targets, which is the sum of them.
uint64_t TargetTerm(uint64_t offset, const PortablePointer& pointer) {
  const uint64_t words[] = {offset, pointer.target};
  return Hash64(AsBytes(words));
}

auto FirstAttachmentFrom(const pb::Region& record, uint64_t offset) {
  return std::ranges::partition_point(
      record.attachments(),
      [&](const auto& one) { return one.offset() < offset; });
}

class HashedSnapshot final : public Snapshot {
 public:
  explicit HashedSnapshot(const SnapshotSource& source)
      : source_(source), space_(source), reader_(source) {}

  absl::Status TakeBefore(CaptureWriter&, pb::Launch& launch) override {
    launch.set_origin(pb::Launch::HASHED);
    reach_.emplace(source_, space_, inputs_, *launch.mutable_caveats());
    RegionSurveys surveys(source_, space_, *reach_,
                          RegionSurveys::Purpose::kHashing);
    // A pointer can be hashed only once all the regions are known.
    RETURN_IF_ERROR(reach_->Explore([&](ReachableMemory::Scan& scan) {
      return ForEachChunk(
          scan.index(), surveys.Of(scan.index()),
          [&](uint64_t index) { return scan.HasAttachmentIn(index); },
          [&](uint64_t index, std::string_view chunk) {
            if (chunk.empty()) return absl::OkStatus();
            RETURN_IF_ERROR(scan.FollowAttachments(index * kChunkSize, chunk));
            scan.FollowWords(index * kChunkSize, chunk);
            return absl::OkStatus();
          });
    }));
    pointers_.emplace(source_, space_, *reach_, inputs_);
    for (size_t i = 0; i < source_.parameters.size(); ++i) {
      if (source_.parameters[i].kind == pb::Parameter::LITERAL)
        HashLiteral(i, *launch.add_hashes());
    }
    const int first_region = launch.hashes_size();
    for (uint32_t i = 0; i < reach_->regions().size(); ++i) {
      pb::VariableHash& hash = *launch.add_hashes();
      RETURN_IF_ERROR(HashRegion(i, surveys.Of(i), hash,
                                 [&](uint64_t address, uint64_t word) {
                                   foreign_inputs_.emplace(address, word);
                                 }));
      hashes_before_.push_back(hash.hash());
    }
    NoteRoutes(first_region, launch);
    return absl::OkStatus();
  }

  absl::Status TakeAfter(CaptureWriter&, pb::Completion& completion) override {
    if (source_.is_cpu && source_.own_image().uses_allocator) {
      space_.ForgetHostMappings();
    }
    pb::Outputs unstored;
    ForeignPointers foreign(source_, space_,
                            *unstored.mutable_foreign_pointers(),
                            *completion.mutable_caveats());
    RegionSurveys surveys(source_, space_, *reach_,
                          RegionSurveys::Purpose::kHashing);
    for (uint32_t i = 0; i < reach_->regions().size(); ++i) {
      const pb::Region& record = inputs_.regions(i);
      if (record.kind() == pb::Region::PRIVATE) continue;
      pb::VariableHash& hash = *completion.add_hashes();
      RETURN_IF_ERROR(HashRegion(
          i, surveys.Of(i), hash, [&](uint64_t address, uint64_t word) {
            if (!foreign_inputs_.contains({address, word}) &&
                !reach_->AddImport(word, *unstored.mutable_imports()) &&
                foreign.MattersAsOutput(word)) {
              foreign.NoteOutput(word, record);
            }
          }));
      if (hash.hash() == hashes_before_[i]) {
        hash.clear_doubles();
        hash.clear_floats();
      }
    }
    return absl::OkStatus();
  }

 private:
  using ForeignVisitor =
      absl::FunctionRef<void(uint64_t address, uint64_t word)>;
  using Attachments = std::vector<std::pair<uint64_t, PortablePointer>>;

  // `visit` gets no bytes for a chunk that holds no pointer, if it has been
  // surveyed. The survey then says all that there is to know.
  absl::Status ForEachChunk(
      uint32_t region, const Survey& survey,
      ChunkWindow::Forecast has_attachment,
      absl::FunctionRef<absl::Status(uint64_t index, std::string_view)> visit) {
    const RegionMemory& memory = reach_->regions()[region].memory;
    const bool is_cached = !survey.chunks.empty() && !memory.is_on_host;
    const auto is_needed = [&](uint64_t index) {
      return survey.chunks.empty() || !survey.chunks[index].is_plain ||
             has_attachment(index);
    };
    const auto cached = [&](uint64_t index) {
      return is_cached ? source_.copied_chunks.Find(survey.chunks[index].id)
                       : std::string_view();
    };
    const auto is_copied = [&](uint64_t index) {
      return is_needed(index) && cached(index).empty();
    };
    reader_.Open(memory);
    for (uint64_t i = 0; i < ChunkCount(memory.extent.size); ++i) {
      std::string_view chunk;
      if (is_copied(i)) {
        ASSIGN_OR_RETURN(chunk, reader_.Chunk(i, is_copied));
        if (is_cached) source_.copied_chunks.Add(chunk);
      } else if (is_needed(i)) {
        chunk = cached(i);
      }
      RETURN_IF_ERROR(visit(i, chunk));
    }
    return absl::OkStatus();
  }

  // Says how each region is reached, from which a reader learns its type.
  void NoteRoutes(int first_region, pb::Launch& launch) const {
    const auto claim = [&](const pb::Target& target) -> pb::VariableHash* {
      pb::VariableHash& hash =
          *launch.mutable_hashes(first_region + target.region());
      if (hash.has_origin() || hash.has_symbol()) return nullptr;
      hash.set_origin(target.offset());
      return &hash;
    };
    for (int i = 0; i < inputs_.regions_size(); ++i) {
      const pb::Region& region = inputs_.regions(i);
      if (region.kind() == pb::Region::GLOBAL && region.image() == 0)
        launch.mutable_hashes(first_region + i)->set_symbol(region.symbol());
    }
    for (int i = 0; i < inputs_.parameters_size(); ++i) {
      const std::optional<pb::Target> target = TargetOf(inputs_.parameters(i));
      if (pb::VariableHash* hash = target ? claim(*target) : nullptr)
        hash->set_parameter(i);
    }
    for (int i = 0; i < inputs_.regions_size(); ++i) {
      for (const auto& attachment : inputs_.regions(i).attachments()) {
        if (std::cmp_less_equal(attachment.target().region(), i)) continue;
        if (pb::VariableHash* hash = claim(attachment.target())) {
          hash->set_holder(first_region + i);
          hash->set_holder_offset(attachment.offset());
        }
      }
    }
  }

  std::optional<pb::Target> TargetOf(const pb::Parameter& parameter) const {
    if (parameter.has_target()) return parameter.target();
    const std::optional<uint32_t> region =
        reach_->RegionAtOrEndingAt(parameter.value());
    if (!region.has_value()) return std::nullopt;
    pb::Target target;
    target.set_region(*region);
    target.set_offset(parameter.value() - inputs_.regions(*region).address());
    return target;
  }

  void HashLiteral(size_t index, pb::VariableHash& hash) {
    const LaunchParameter& parameter = source_.parameters[index];
    const std::optional<PortablePointer> pointer =
        parameter.literal_size() < kWordSize ? std::nullopt
                                             : pointers_->Of(parameter.value);
    const uint64_t value =
        pointer.has_value() ? pointer->stand_in : parameter.value;
    hash.set_name(parameter.name.empty() ? "a parameter" : parameter.name);
    const std::string_view bytes = AsBytes(value).substr(0, parameter.size);
    hash.set_hash(Hash64(bytes));
    hash.set_parameter(index);
    hash.set_is_literal(true);
    Summariser summariser;
    summariser.Add(SummariseChunk(bytes, HashChunk(bytes)), bytes.size());
    summariser.WriteTo(hash);
    hash.set_targets(pointer.has_value() ? TargetTerm(0, *pointer) : 0);
  }

  // Those of the chunk that still hold, by their position in it. They are
  // pointers for certain, even if they are small or unaligned.
  Attachments AttachmentsIn(const pb::Region& record, uint64_t offset,
                            std::string_view chunk) const {
    Attachments found;
    const auto& all = record.attachments();
    for (auto next = FirstAttachmentFrom(record, offset);
         next != all.end() &&
         Fits(next->offset() - offset, kWordSize, chunk.size());
         ++next) {
      const uint64_t at = next->offset() - offset;
      const pb::Target& target = next->target();
      if (Load<uint64_t>(&chunk[at]) ==
          inputs_.regions(target.region()).address() + target.offset()) {
        found.emplace_back(at, pointers_->Of(target));
      }
    }
    return found;
  }

  // Whether a word that leads nowhere on the device may deserve a caveat.
  bool IsForeign(uint64_t word, const std::optional<PortablePointer>& pointer) {
    if (pointer.has_value()) return pointer->is_foreign;
    // Neither a GPU's heap nor a non-PIE program's is hashed as an address.
    return source_.own_image().uses_allocator &&
           space_.ForeignRangeAt(word).has_value() &&
           !space_.IsDeviceAddress(word);
  }

  absl::Status HashRegion(uint32_t index, const Survey& survey,
                          pb::VariableHash& hash,
                          ForeignVisitor visit_foreign) {
    const pb::Region& record = inputs_.regions(index);
    uint64_t chain[2] = {};
    uint64_t targets = 0;
    Summariser summariser;
    const uint64_t size = reach_->regions()[index].memory.extent.size;
    const auto add = [&](uint64_t i, const ChunkId& id,
                         const ChunkSummary& summary) {
      summariser.Add(summary, ChunkLength(size, i));
      chain[1] = id[0];
      chain[0] = Hash64(AsBytes(chain));
      return absl::OkStatus();
    };
    const auto has_attachment = [&](uint64_t i) {
      const auto next = FirstAttachmentFrom(record, i * kChunkSize);
      return next != record.attachments().end() &&
             next->offset() / kChunkSize == i;
    };
    const auto add_chunk = [&](uint64_t i, std::string_view chunk) {
      if (chunk.empty())
        return add(i, survey.chunks[i].id, survey.summaries[i]);
      const uint64_t offset = i * kChunkSize;
      edited_.clear();
      const auto replace = [&](size_t at, const PortablePointer& pointer) {
        if (edited_.empty()) edited_ = chunk;
        Store(&edited_[at], pointer.stand_in);
        targets += TargetTerm(offset + at, pointer);
      };
      const Attachments attachments = AttachmentsIn(record, offset, chunk);
      const uint64_t address = record.address() + offset;
      space_.ForEachAddress(address, chunk, [&](size_t at, uint64_t word) {
        if (std::ranges::binary_search(attachments, at, {},
                                       &Attachments::value_type::first)) {
          return;
        }
        const std::optional<PortablePointer> pointer = pointers_->Of(word);
        if (pointer.has_value()) replace(at, *pointer);
        if (IsForeign(word, pointer)) visit_foreign(address + at, word);
      });
      for (const auto& [at, pointer] : attachments) replace(at, pointer);
      if (!edited_.empty()) chunk = edited_;
      const ChunkId id = HashChunk(chunk);
      return add(i, id, SummariseChunk(chunk, id));
    };
    RETURN_IF_ERROR(ForEachChunk(index, survey, has_attachment, add_chunk));
    hash.set_name(record.name());
    hash.set_hash(chain[0]);
    hash.set_targets(targets);
    summariser.WriteTo(hash);
    if (record.kind() == pb::Region::GLOBAL) hash.set_is_global(true);
    return absl::OkStatus();
  }

  const SnapshotSource& source_;
  AddressSpace space_;
  RegionReader reader_;
  pb::Inputs inputs_;
  std::optional<ReachableMemory> reach_;
  std::optional<PortablePointers> pointers_;
  // The foreign words that were there before the kernel, with their addresses.
  absl::flat_hash_set<std::pair<uint64_t, uint64_t>> foreign_inputs_;
  std::vector<uint64_t> hashes_before_;
  std::string edited_;
};

}  // namespace

std::unique_ptr<Snapshot> NewHashedSnapshot(const SnapshotSource& source) {
  return std::make_unique<HashedSnapshot>(source);
}

}  // namespace omprr
