#include "recorder/snapshot/snapshot.h"

#include <algorithm>
#include <utility>

#include "absl/algorithm/container.h"
#include "absl/strings/str_cat.h"
#include "base/bytes.h"
#include "base/status_macros.h"
#include "formats/capture/history.h"
#include "recorder/snapshot/untouched_chunks.h"

namespace omprr {
namespace {

// Large enough that the cost of a copy's set-up is small, even on a GPU.
constexpr uint64_t kCopySize = 8 * kChunkSize;
constexpr int kMostCaveatsOfAKind = 4;
constexpr uint64_t kEndOfHostAddresses = uint64_t{1} << 56;

const SurveyedChunk* At(const std::vector<SurveyedChunk>& survey,
                        uint64_t offset) {
  return survey.empty() ? nullptr : &survey[offset / kChunkSize];
}

}  // namespace

Snapshot::Snapshot(Source source) : source_(std::move(source)) {
  for (int i = 0; std::cmp_less(i, source_.images.size()); ++i) {
    const ImageState& state = StateOf(i);
    if (state.base.has_value()) {
      image_ranges_.Insert(*state.base, state.span, i);
    } else {
      for (const ImageState::Variable& variable : state.variables) {
        image_ranges_.Insert(variable.address, variable.size, i);
      }
    }
    for (const omp::Entry& entry : source_.images[i]->module()->table.entries) {
      if (entry.kind == omp::Entry::Kind::kIndirectFunction) {
        indirect_functions_[entry.address] = i;
      }
    }
  }
}

const ImageState& Snapshot::StateOf(int image) const {
  return source_.images[image]->State(source_.runtime, source_.device);
}

void Snapshot::ResetForeign(ForeignPointers::List& list, Caveats& caveats) {
  caveats_ = &caveats;
  foreign_.emplace(list);
  filter_ = source_.memory.filter();
  AddToFilter(image_ranges_);
  AddToFilter(StateOf(0).imports);
  if (!IsOnCpu() && StateOf(0).uses_allocator) {
    foreign_->SuspectHeapAround(filter_.lowest(), filter_.highest());
    AddToFilter(foreign_->heap());
  }
  filter_has_host_ = false;
  last_plain_chunk_.reset();
}

void Snapshot::AddHostToFilter() {
  if (!std::exchange(filter_has_host_, true)) AddToFilter(foreign_->ranges());
}

bool Snapshot::MayBeAddress(uint64_t word) const {
  return filter_.Passes(word) ||
         (!filter_has_host_ && word >= kPageSize && word < kEndOfHostAddresses);
}

void Snapshot::AddCaveat(pb::Caveat::Kind kind, const std::string& subject) {
  int count = 0;
  for (const pb::Caveat& caveat : *caveats_) {
    if (caveat.kind() != kind) continue;
    if (caveat.subject() == subject || ++count == kMostCaveatsOfAKind) return;
  }
  pb::Caveat& caveat = *caveats_->Add();
  caveat.set_kind(kind);
  caveat.set_subject(subject);
}

absl::Status Snapshot::TakeBefore(const SplitLaunch& launch,
                                  CaptureWriter& writer,
                                  const ModuleIds& module_id,
                                  Caveats& caveats) {
  ResetForeign(*inputs_.mutable_foreign_pointers(), caveats);
  for (const SplitLaunch::Redirection& redirection : launch.redirections()) {
    redirections_[redirection.slot] = redirection.value;
  }
  AddImage(0);
  int position = 0;
  for (const SplitLaunch::Parameter& parameter : launch.parameters()) {
    AddParameter(parameter, ++position);
  }
  // Storing a region may add more.
  uint32_t stored = 0;
  while (stored < pending_.size())
    RETURN_IF_ERROR(StoreRegion(stored++, writer));
  if (source_.all_memory) {
    adding_unreachable_ = true;
    for (const auto& [address, allocation] : source_.memory.allocations()) {
      AddAllocation(allocation, "");
    }
    for (int i = 0; std::cmp_less(i, source_.images.size()); ++i) AddImage(i);
    while (stored < pending_.size()) {
      RETURN_IF_ERROR(StoreRegion(stored++, writer));
    }
  }
  for (const auto& [image, added] : added_images_) {
    inputs_.mutable_images(added)->set_module_id(
        module_id(source_.images[image]->module()));
  }
  return writer.status();
}

void Snapshot::AddParameter(const SplitLaunch::Parameter& parameter,
                            int position) {
  pb::Parameter& stored = *inputs_.add_parameters();
  stored.set_kind(parameter.kind);
  stored.set_value(parameter.value);
  if (!parameter.name.empty()) stored.set_name(parameter.name);
  const std::string name = parameter.name.empty()
                               ? absl::StrCat("parameter ", position)
                               : parameter.name;
  if (parameter.kind == pb::Parameter::LITERAL) {
    stored.set_size(parameter.size);
    if (parameter.size < kWordSize) return;
  }
  if (parameter.is_on_host) return AddCaveat(pb::Caveat::UNIFIED_MEMORY, name);

  const size_t known_regions = pending_.size();
  std::optional<pb::Target> target;
  if (parameter.begin != 0) {
    target = TargetOf(parameter.value, parameter.begin, "");
  }
  if (target.has_value()) {
    *stored.mutable_target() = *target;
  } else if (!Follow(parameter.value, "")) {
    return NoteForeign(parameter.value, name,
                       parameter.kind != pb::Parameter::LITERAL);
  }
  // The kernel's name for the memory means more than the one it was mapped by.
  if (pending_.size() == known_regions) return;
  pb::Region& region = *inputs_.mutable_regions(known_regions);
  if (region.kind() == pb::Region::GLOBAL) return;
  if (parameter.kind == pb::Parameter::PRIVATE) {
    region.set_kind(pb::Region::PRIVATE);
  }
  if (region.name().starts_with("the ") || !parameter.name.empty()) {
    region.set_name(name);
    region.set_origin(parameter.value - region.address());
  }
}

uint32_t Snapshot::AddRegion(uint64_t address, pb::Region::Kind kind,
                             Pending pending) {
  const uint32_t index = pending_.size();
  regions_.Insert(address, pending.size, index);
  pending_.push_back(std::move(pending));
  pb::Region& region = *inputs_.add_regions();
  region.set_kind(kind);
  region.set_address(address);
  if (adding_unreachable_) region.set_unreachable(true);
  return index;
}

void Snapshot::AddImage(int image) {
  const int added = inputs_.images_size();
  if (!added_images_.try_emplace(image, added).second) return;
  const ImageState& state = StateOf(image);
  pb::LoadedImage& loaded = *inputs_.add_images();
  loaded.set_image(source_.images[image]->image_index());
  if (state.base.has_value()) loaded.set_base(*state.base);
  for (const std::string& name : state.hidden) {
    AddCaveat(pb::Caveat::HIDDEN_STATE, name);
  }
  for (const ImageState::Variable& variable : state.variables) {
    if (regions_.Overlapping(variable.address, variable.size)) continue;
    Pending pending = {.size = variable.size, .written = true};
    if (variable.host_address != 0) {
      pending.host_ranges = {{variable.host_address, variable.size}};
    }
    pb::Region& region = *inputs_.mutable_regions(
        AddRegion(variable.address, pb::Region::GLOBAL, std::move(pending)));
    region.set_name(variable.name);
    region.set_image(added);
    region.set_symbol(variable.key);
  }
}

uint32_t Snapshot::AddAllocation(const DeviceMemory::Allocation& allocation,
                                 const std::string& holder) {
  if (const auto* known = regions_.Containing(allocation.begin)) {
    return known->value;
  }
  const DeviceMemory::Details& details = allocation.value;
  const uint32_t index =
      AddRegion(allocation.begin, pb::Region::ALLOCATION,
                {allocation.size, details.host_ranges, details.written});
  pb::Region& region = *inputs_.mutable_regions(index);
  if (details.origin != 0) region.set_origin(details.origin);
  if (details.serial >= source_.first_serial && !details.written) {
    region.set_uninitialised(true);
  }
  if (!details.name.empty()) {
    region.set_name(details.name);
  } else if (holder.starts_with("the ")) {
    region.set_name(holder);  // One more node of a list or a tree.
  } else {
    region.set_name(holder.empty()
                        ? "the unnamed allocation"
                        : absl::StrCat("the memory behind ", holder));
  }
  return index;
}

bool Snapshot::Follow(uint64_t word, const std::string& holder) {
  // A word can be the origin of one allocation and lie inside another.
  const auto* by_origin = source_.memory.WithOriginAt(word);
  const auto* around = source_.memory.allocations().ContainingOrEndingAt(word);
  if (by_origin != nullptr) AddAllocation(*by_origin, holder);
  if (around != nullptr) AddAllocation(*around, holder);
  if (by_origin != nullptr || around != nullptr) return true;

  if (const auto* range = image_ranges_.ContainingOrEndingAt(word)) {
    AddImage(range->value);
    return true;
  }
  if (const auto function = indirect_functions_.find(word);
      function != indirect_functions_.end()) {
    AddImage(function->second);
    return true;
  }
  return AddImport(word, *inputs_.mutable_imports());
}

bool Snapshot::AddImport(uint64_t word, Imports& list) {
  for (const auto& [image, added] : added_images_) {
    const auto* found = StateOf(image).imports.ContainingOrEndingAt(word);
    if (found == nullptr) continue;
    if (added_imports_.insert(found->begin).second) {
      pb::Import& import = *list.Add();
      import.set_image(added);
      import.set_symbol(found->value);
      import.set_address(found->begin);
      import.set_size(found->size);
    }
    return true;
  }
  return false;
}

std::optional<pb::Target> Snapshot::TargetOf(uint64_t value, uint64_t pointee,
                                             const std::string& holder) {
  // A struct that is mapped in part starts before its allocation.
  const auto* allocation = source_.memory.WithOriginAt(pointee);
  const auto* around = source_.memory.allocations().Containing(pointee);
  if (allocation == nullptr ||
      (around != nullptr && around->begin == pointee)) {
    allocation = around;
  }
  pb::Target target;
  if (allocation != nullptr) {
    target.set_region(AddAllocation(*allocation, holder));
  } else if (Follow(pointee, holder) && regions_.Containing(pointee)) {
    target.set_region(regions_.Containing(pointee)->value);
  } else {
    return std::nullopt;
  }
  target.set_offset(value - inputs_.regions(target.region()).address());
  return target;
}

void Snapshot::NoteForeign(uint64_t word, const std::string& holder,
                           bool is_certain) {
  if (adding_unreachable_ || !foreign_->IsForeign(word)) return;
  foreign_->Add(word, holder);
  if (!is_certain && word < kLowestDistinctAddress) return;
  const bool may_be_heap =
      IsOnCpu() ? StateOf(0).uses_allocator : !foreign_->IsHostAddress(word);
  AddCaveat(may_be_heap && !is_certain ? pb::Caveat::DEVICE_HEAP
                                       : pb::Caveat::HOST_POINTER,
            holder);
}

// By the slot's offset in the region.
std::map<uint64_t, Snapshot::Attachment> Snapshot::AttachmentsOf(
    uint32_t index) const {
  const uint64_t address = inputs_.regions(index).address();
  const uint64_t size = pending_[index].size;
  std::map<uint64_t, Attachment> attachments;
  const auto add = [&](uint64_t slot, const Attachment& attachment) {
    if (Fits(slot - address, kWordSize, size)) {
      attachments[slot - address] = attachment;
    }
  };
  const auto on_device = [&](uint64_t host_address) {
    return source_.runtime.MappedAddress(source_.device, host_address);
  };
  for (const auto& [host_address, host_size] : pending_[index].host_ranges) {
    for (const DeviceMemory::Attachment& noted :
         source_.memory.AttachmentsIn(host_address, host_size)) {
      if (const uint64_t pointee = on_device(noted.pointee)) {
        add(on_device(noted.slot),
            {pointee + noted.value - noted.pointee, pointee});
      }
    }
  }
  for (auto at = redirections_.lower_bound(address);
       at != redirections_.end() && at->first < address + size; ++at) {
    add(at->first, {at->second, at->second});
  }
  return attachments;
}

absl::Status Snapshot::ForEachChunk(
    uint32_t index,
    const std::function<absl::Status(uint64_t, std::string_view)>& visit) {
  const uint64_t address = inputs_.regions(index).address();
  const uint64_t size = pending_[index].size;
  for (uint64_t start = 0; start < size; start += kCopySize) {
    // The CPU's memory is this process's own, and need not be touched at all.
    std::string_view bytes(static_cast<const char*>(PointerTo(address + start)),
                           std::min(kCopySize, size - start));
    if (!IsOnCpu()) {
      buffer_.resize(bytes.size());
      RETURN_IF_ERROR(
          source_.runtime.Read(source_.device, address + start, buffer_));
      bytes = buffer_;
    }
    for (uint64_t at = 0; at < bytes.size(); at += kChunkSize) {
      RETURN_IF_ERROR(visit(start + at, bytes.substr(at, kChunkSize)));
    }
  }
  return absl::OkStatus();
}

std::vector<SurveyedChunk> Snapshot::Survey(uint32_t index, bool with_filter) {
  const uint64_t size = pending_[index].size;
  if (!IsOnCpu() || size < kCopySize) return {};
  if (with_filter) AddHostToFilter();
  return SurveyChunks(
      {static_cast<const char*>(PointerTo(inputs_.regions(index).address())),
       size},
      with_filter ? &filter_ : nullptr);
}

ChunkId Snapshot::StoreChunk(std::string_view& chunk,
                             const SurveyedChunk* surveyed,
                             const std::optional<ChunkId>& earlier,
                             CaptureWriter& writer) {
  if (surveyed != nullptr && writer.HasChunk(surveyed->id)) return surveyed->id;
  // A library may be writing there, and an id must match what is stored.
  if (IsOnCpu()) chunk = buffer_.assign(chunk);
  return writer.AddChunk(chunk, earlier);
}

// Constant arrays repeat one chunk, which needs only one scan.
template <typename Visitor>
void Snapshot::ScanChunk(uint64_t address, std::string_view chunk,
                         const std::optional<ChunkId>& id, Visitor visit) {
  const bool is_aligned = address % kWordSize == 0;
  if (is_aligned && id.has_value() && id == last_plain_chunk_) return;
  if (!ForEachAddress(address, chunk, visit) && is_aligned) {
    last_plain_chunk_ = id;
  }
}

std::string* Snapshot::LastChunkIds(const pb::Region& region) {
  DeviceMemory::Allocation* allocation =
      source_.memory.allocations().Containing(region.address());
  return allocation == nullptr ? nullptr : &allocation->value.last_chunk_ids;
}

absl::Status Snapshot::StoreRegion(uint32_t index, CaptureWriter& writer) {
  pb::Region& region = *inputs_.mutable_regions(index);
  const bool written = pending_[index].written;
  std::map<uint64_t, Attachment> attachments = AttachmentsOf(index);
  uint64_t address_like_words = 0;

  const std::string* last_ids = LastChunkIds(region);
  // New memory will be copied and hashed anyway.
  const bool is_new = last_ids != nullptr && last_ids->empty();
  const std::vector<SurveyedChunk> survey =
      is_new || source_.only_hashes ? std::vector<SurveyedChunk>()
                                    : Survey(index, /*with_filter=*/true);
  const std::vector<bool> untouched =
      IsOnCpu() && is_new && !written && pending_[index].size >= kCopySize
          ? FindUntouchedChunks(region.address(), pending_[index].size,
                                foreign_->ranges())
          : std::vector<bool>();

  const auto store = [&](uint64_t offset, std::string_view chunk) {
    if (!untouched.empty() && untouched[offset / kChunkSize]) {
      static constexpr char kZeros[kChunkSize] = {};
      chunk = {kZeros, chunk.size()};
    }
    const SurveyedChunk* surveyed = At(survey, offset);
    std::optional<ChunkId> id;
    if (!source_.only_hashes) {
      // The host, too, often changes little between two launches.
      const size_t position = offset / kChunkSize * sizeof(ChunkId);
      if (last_ids != nullptr && position < last_ids->size()) {
        id = Load<ChunkId>(&(*last_ids)[position]);
      }
      id = StoreChunk(chunk, surveyed, id, writer);
      AppendChunkId(*id, chunk.size(), *region.mutable_contents());
    }
    // An attachment counts only if nothing has overwritten it since.
    for (auto at = attachments.lower_bound(offset);
         at != attachments.end() && at->first < offset + chunk.size();) {
      const auto& [slot, attachment] = *at;
      char word[kWordSize];
      if (chunk.copy(word, kWordSize, slot - offset) < kWordSize) {
        RETURN_IF_ERROR(source_.runtime.Read(source_.device,
                                             region.address() + slot, word));
      }
      const std::optional<pb::Target> target =
          Load<uint64_t>(word) == attachment.value
              ? TargetOf(attachment.value, attachment.pointee, region.name())
              : std::nullopt;
      if (!target.has_value()) {
        at = attachments.erase(at);
        continue;
      }
      pb::Region::Attachment& stored = *region.add_attachments();
      stored.set_offset(slot);
      *stored.mutable_target() = *target;
      ++at;
    }
    if (region.uninitialised() ||
        (surveyed != nullptr && surveyed->is_plain && surveyed->id == id)) {
      return writer.status();
    }
    ScanChunk(region.address() + offset, chunk, id,
              [&](size_t at, uint64_t word) {
                if (attachments.contains(offset + at)) return;
                if (Follow(word, region.name())) {
                  ++address_like_words;
                } else if (written) {
                  NoteForeign(word, region.name(), false);
                } else if (foreign_->IsForeign(word)) {
                  // Most likely left over from the memory's last use.
                  foreign_->Add(word, region.name());
                }
              });
    return writer.status();
  };
  RETURN_IF_ERROR(ForEachChunk(index, store));
  if (address_like_words > 0) region.set_address_like_words(address_like_words);
  return absl::OkStatus();
}

absl::Status Snapshot::TakeAfter(CaptureWriter& writer, Caveats& caveats) {
  adding_unreachable_ = false;
  ResetForeign(*outputs_.mutable_foreign_pointers(), caveats);
  const uint32_t count = pending_.size();
  for (uint32_t index = 0; index < count; ++index) {
    // Nobody sees a private copy again.
    if (inputs_.regions(index).kind() == pb::Region::PRIVATE) continue;
    const pb::Contents& before = inputs_.regions(index).contents();
    const std::vector<SurveyedChunk> survey =
        Survey(index, /*with_filter=*/false);
    pb::Contents after;
    RETURN_IF_ERROR(ForEachChunk(index, [&](uint64_t offset,
                                            std::string_view chunk) {
      const ChunkId earlier = ChunkIdAt(before, offset / kChunkSize);
      const ChunkId id = StoreChunk(chunk, At(survey, offset), earlier, writer);
      AppendChunkId(id, chunk.size(), after);
      return id == earlier ? writer.status()
                           : FindNewPointers(index, offset, chunk, id, writer);
    }));
    if (std::string* last_ids = LastChunkIds(inputs_.regions(index))) {
      *last_ids = after.chunk_ids();
    }
    if (after.chunk_ids() == before.chunk_ids()) continue;
    pb::Outputs::Change& change = *outputs_.add_changes();
    change.set_region(index);
    *change.mutable_contents() = std::move(after);
  }
  return writer.status();
}

bool Snapshot::IsDeviceAddress(uint64_t word) const {
  return source_.memory.allocations().ContainingOrEndingAt(word) != nullptr ||
         source_.memory.WithOriginAt(word) != nullptr ||
         image_ranges_.ContainingOrEndingAt(word) != nullptr;
}

// Looks for addresses outside the device that the kernel has stored.
absl::Status Snapshot::FindNewPointers(uint32_t index, uint64_t offset,
                                       std::string_view chunk,
                                       const ChunkId& id,
                                       CaptureWriter& writer) {
  const pb::Region& region = inputs_.regions(index);
  const bool uses_allocator = StateOf(0).uses_allocator;
  std::vector<size_t> positions;
  ScanChunk(region.address() + offset, chunk, id,
            [&](size_t at, uint64_t word) {
              if (IsDeviceAddress(word) ||
                  AddImport(word, *outputs_.mutable_imports())) {
                return;
              }
              if ((word >= kLowestDistinctAddress || uses_allocator) &&
                  foreign_->IsForeign(word)) {
                positions.push_back(at);
              }
            });
  if (positions.empty()) return writer.status();
  ASSIGN_OR_RETURN(
      const std::string_view before,
      writer.ReadChunk(ChunkIdAt(region.contents(), offset / kChunkSize)));
  for (const size_t at : positions) {
    const auto word = Load<uint64_t>(&chunk[at]);
    if (word == Load<uint64_t>(&before[at]) || !foreign_->IsForeign(word)) {
      continue;
    }
    foreign_->Add(word, region.name());
    if (uses_allocator && (IsOnCpu() || !foreign_->IsHostAddress(word))) {
      AddCaveat(pb::Caveat::DEVICE_HEAP, region.name());
      source_.memory.Written(region.address());
    }
  }
  return writer.status();
}

}  // namespace omprr
