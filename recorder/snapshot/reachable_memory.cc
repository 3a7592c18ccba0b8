#include "recorder/snapshot/reachable_memory.h"

#include <utility>

#include "absl/strings/str_cat.h"
#include "base/bytes.h"
#include "base/status_macros.h"
#include "formats/capture/history.h"

namespace omprr {
namespace {

using HostReach = SnapshotSource::HostReach;
using Search = MemoryAccess::Search;

// A stack frame also points at objects that the kernel has no use for.
constexpr uint64_t kMostSpeculativeBytes = 16 << 20;

std::string NameOf(const LaunchParameter& parameter,
                   const SnapshotSource& source) {
  return parameter.name.empty()
             ? absl::StrCat("parameter ",
                            &parameter - source.parameters.data() + 1)
             : parameter.name;
}

}  // namespace

ReachableMemory::ReachableMemory(const SnapshotSource& source,
                                 AddressSpace& space, pb::Inputs& inputs,
                                 Caveats& caveats)
    : source_(source),
      space_(space),
      inputs_(inputs),
      caveats_(caveats),
      foreign_(source, space, *inputs.mutable_foreign_pointers(), caveats) {
  for (const Redirection& redirection : source.redirections) {
    redirections_[redirection.slot] = redirection.value;
  }
}

absl::Status ReachableMemory::Explore(
    absl::FunctionRef<absl::Status(Scan&)> read) {
  uint32_t next = 0;
  const auto read_the_rest = [&] {
    while (next < regions_.size()) {
      Scan scan(*this, next++);
      RETURN_IF_ERROR(read(scan));
    }
    return absl::OkStatus();
  };
  AddImage(0);
  if (source_.shares_host_memory) inputs_.set_shares_host_memory(true);
  for (const LaunchParameter& parameter : source_.parameters)
    AddParameter(parameter);
  RETURN_IF_ERROR(read_the_rest());
  if (source_.all_memory) {
    adding_unreachable_ = true;
    for (const auto& [address, allocation] : source_.table.allocations()) {
      AddAllocation(address, {});
    }
    for (int i = 0; std::cmp_less(i, source_.images.size()); ++i) AddImage(i);
    RETURN_IF_ERROR(read_the_rest());
    adding_unreachable_ = false;
  }
  NoteWhatKernelMayWrite();
  return absl::OkStatus();
}

// A kernel that changes nothing may still have written zeros over zeros.
void ReachableMemory::NoteWhatKernelMayWrite() {
  for (uint32_t i = 0; i < regions_.size(); ++i) {
    if (regions_[i].allocation != nullptr &&
        !inputs_.regions(i).unreachable()) {
      regions_[i].allocation->may_be_written = true;
    }
  }
  for (const pb::ForeignPointer& pointer : inputs_.foreign_pointers()) {
    // A 1-based pointer lies below its array.
    if (pointer.nearby_begin() <= pointer.value()) continue;
    source_.table.allocations()
        .Containing(pointer.nearby_begin())
        ->value.may_be_written = true;
  }
}

std::optional<uint32_t> ReachableMemory::RegionAtOrEndingAt(
    uint64_t address) const {
  const auto* found = by_address_.ContainingOrEndingAt(address);
  return found == nullptr ? std::nullopt : std::optional(found->value);
}

void ReachableMemory::AddParameter(const LaunchParameter& parameter) {
  pb::Parameter& stored = *inputs_.add_parameters();
  stored.set_kind(parameter.kind);
  stored.set_value(parameter.value);
  if (!parameter.name.empty()) stored.set_name(parameter.name);
  const std::string name = NameOf(parameter, source_);
  if (parameter.kind == pb::Parameter::LITERAL) {
    stored.set_size(parameter.literal_size());
    if (stored.size() < kWordSize) return;
  }

  const uint32_t first_new = regions_.size();
  const Holder holder = {.parameter = &parameter};
  std::optional<pb::Target> target;
  if (parameter.begin != 0) {
    target = TargetOf(parameter.value, parameter.begin, holder);
  }
  if (target.has_value()) {
    *stored.mutable_target() = *target;
  } else if (parameter.is_on_host) {
    return AddCaveat(caveats_, pb::Caveat::UNIFIED_MEMORY, name);
  } else if (!Follow(parameter.value, holder)) {
    return foreign_.NoteParameter(parameter, name);
  }
  if (first_new == regions_.size()) return;
  pb::Region& record = *inputs_.mutable_regions(first_new);
  if (record.kind() == pb::Region::GLOBAL) return;
  if (parameter.kind == pb::Parameter::PRIVATE) {
    record.set_kind(pb::Region::PRIVATE);
    record.clear_never_written();
  }
  // The kernel's name for the memory means more than the one it was mapped by.
  if (std::exchange(regions_[first_new].is_anonymous, false) ||
      !parameter.name.empty()) {
    record.set_name(name);
    record.set_origin(parameter.value - record.address());
  }
}

uint32_t ReachableMemory::AddRegion(pb::Region::Kind kind, Region region) {
  const uint32_t index = regions_.size();
  const Extent extent = region.memory.extent;
  pb::Region& record = *inputs_.add_regions();
  record.set_kind(kind);
  record.set_address(extent.begin);
  if (adding_unreachable_) record.set_unreachable(true);

  // The program can have protected only whole pages of its own, and none of
  // memory that was allocated for this launch.
  const AllocationTable::Details* allocation = region.allocation;
  const bool may_have_guard_pages =
      allocation == nullptr
          ? extent.size >= kPageSize
          : allocation->serial < source_.first_serial &&
                (extent.size >= kPageSize || allocation->is_external);
  region.memory.is_on_host |= source_.is_cpu;
  if (region.memory.is_on_host && may_have_guard_pages) {
    region.memory.unreadable = space_.UnreadableParts(extent);
  }
  by_address_.Insert(extent.begin, extent.size, index);
  regions_.push_back(std::move(region));
  return index;
}

void ReachableMemory::AddImage(int image) {
  const int added = inputs_.images_size();
  if (!images_.try_emplace(image, added).second) return;
  const auto [state, copied_to] = source_.images[image];
  pb::LoadedImage& loaded = *inputs_.add_images();
  loaded.set_image(state->index);
  if (state->base.has_value()) loaded.set_base(*state->base);
  for (const std::string& name : state->hidden) {
    AddCaveat(caveats_, pb::Caveat::HIDDEN_STATE, name);
  }
  for (const ImageState::Variable& variable : state->variables) {
    const Extent extent = {variable.address, variable.size};
    if (by_address_.Overlapping(extent.begin, extent.size)) continue;
    Region region = {.memory = {extent}};
    if (variable.host_address != 0) {
      region.host_ranges = {{variable.host_address, variable.size}};
    }
    pb::Region& record = *inputs_.mutable_regions(
        AddRegion(pb::Region::GLOBAL, std::move(region)));
    record.set_name(variable.name);
    record.set_image(added);
    record.set_symbol(variable.key);
    for (const Extent& part : copied_to->Within(extent)) {
      pb::Region::Extent& stored = *record.add_copied_to();
      stored.set_offset(part.begin - extent.begin);
      stored.set_size(part.size);
    }
  }
}

// `address` is where an allocation starts.
uint32_t ReachableMemory::AddAllocation(uint64_t address, Holder holder,
                                        const OutsideObject& outside) {
  if (const auto* known = by_address_.Containing(address)) return known->value;
  AllocationTable::Allocation& allocation =
      *source_.table.allocations().Containing(address);
  AllocationTable::Details& details = allocation.value;
  const uint32_t index =
      AddRegion(pb::Region::ALLOCATION,
                {.memory = {.extent = {address, allocation.size},
                            .is_on_host = outside.place.has_value(),
                            .may_vanish = outside.may_vanish},
                 .host_ranges = details.host_ranges,
                 .allocation = &details,
                 .is_anonymous = details.name.empty()});
  pb::Region& record = *inputs_.mutable_regions(index);
  if (outside.place.has_value()) record.set_place(*outside.place);
  if (details.origin != 0) record.set_origin(details.origin);
  if (details.serial >= source_.first_serial && !details.may_hold_pointers) {
    record.set_uninitialised(true);
  }
  if (!details.may_be_written &&
      details.uncaptured_launches == source_.uncaptured_launches) {
    record.set_never_written(true);
  }
  if (details.map_type != nullptr) {
    pb::Region::Clause& clause = *record.mutable_clause();
    if (*details.map_type != '\0') clause.set_type(details.map_type);
    if (details.line != 0) {
      clause.set_file(details.file);
      clause.set_line(details.line);
    }
  }
  if (!details.name.empty()) {
    record.set_name(details.name);
  } else if (!holder.region.has_value()) {
    record.set_name("the unnamed allocation");
  } else if (regions_[*holder.region].is_anonymous) {
    // One more node of a list or a tree.
    record.set_name(inputs_.regions(*holder.region).name());
  } else {
    record.set_name(absl::StrCat("the memory behind ",
                                 inputs_.regions(*holder.region).name()));
  }
  return index;
}

bool ReachableMemory::Follow(uint64_t word, Holder holder) {
  // A word can be the origin of one allocation and lie inside another.
  const auto* by_origin = source_.table.WithOriginAt(word);
  const auto* around = source_.table.allocations().ContainingOrEndingAt(word);
  if (by_origin != nullptr) AddAllocation(by_origin->begin, holder);
  if (around != nullptr) AddAllocation(around->begin, holder);
  if (by_origin != nullptr || around != nullptr) {
    // Where one of the host's variables ends, the next often starts.
    if (around != nullptr && around->value.is_external && word == around->end())
      AddOutsideObject(word, holder);
    return true;
  }

  std::optional<int> image = space_.ImageAt(word);
  if (!image.has_value()) image = space_.ImageOfIndirectFunction(word);
  if (!image.has_value()) {
    return AddImport(word, *inputs_.mutable_imports()) ||
           AddHostCode(word, holder) || AddOutsideObject(word, holder);
  }
  AddImage(*image);
  return true;
}

bool ReachableMemory::MayReachHost(uint64_t word, Holder holder) const {
  if (source_.host_reach == HostReach::kNone || adding_unreachable_)
    return false;
  if (holder.parameter != nullptr) {
    return holder.parameter->meaning != LaunchParameter::Meaning::kNumber ||
           word >= kLowestDistinctAddress;
  }
  return source_.host_reach == HostReach::kAll ||
         (holder.region.has_value() &&
          IsInHostMemory(inputs_.regions(*holder.region)));
}

bool ReachableMemory::AddOutsideObject(uint64_t word, Holder holder) {
  std::optional<Search> search;
  if (!MayReachHost(word, holder)) {
    if (source_.is_cpu && !source_.is_for_hashing) search = Search::kDeviceHeap;
  } else if (source_.is_for_hashing) {
    search = Search::kObjects;
  } else {
    search =
        holder.parameter == nullptr ? Search::kFrames : Search::kUnwatchedHeap;
  }
  std::optional<OutsideObject> object = space_.OutsideObjectAt(word, search);
  if (!object.has_value() ||
      (source_.is_for_hashing && object->place == pb::Region::DEVICE_HEAP))
    return false;
  const bool is_speculative =
      holder.region.has_value() && regions_[*holder.region].is_speculative;
  if (is_speculative &&
      speculative_bytes_ + object->extent.size > kMostSpeculativeBytes)
    return false;

  // For a replay that asks what a GPU without the host's memory would do.
  if (!source_.shares_host_memory &&
      (object->place == pb::Region::HOST_OBJECT ||
       object->place == pb::Region::HOST_PIECE) &&
      !(holder.region.has_value() &&
        IsOrdinaryHostMemory(inputs_.regions(*holder.region)))) {
    foreign_.NoteLeftover(word, holder.region.has_value()
                                    ? inputs_.regions(*holder.region).name()
                                    : NameOf(*holder.parameter, source_));
  }
  const AllocationTable::Allocation* borrowed =
      source_.table.Borrow(*object, word);
  if (borrowed == nullptr) return false;
  if (is_speculative) {
    speculative_bytes_ += borrowed->size;
    if (object->place == pb::Region::HOST_OBJECT)
      object->place = pb::Region::HOST_PIECE;
  }
  regions_[AddAllocation(borrowed->begin, holder, *object)].is_speculative =
      is_speculative || object->is_guess;
  return true;
}

// A replay has no host code, but the image has a twin of it.
bool ReachableMemory::AddHostCode(uint64_t word, Holder holder) {
  if (!MayReachHost(word, holder)) return false;
  const std::optional<HostCode> code = source_.memory.HostCodeAt(word);
  if (!code.has_value()) return false;
  if (imports_.insert(code->extent.begin).second) {
    pb::Import& import = *inputs_.add_imports();
    import.set_symbol(code->symbol);
    import.set_address(code->extent.begin);
    import.set_size(code->extent.size);
  }
  return true;
}

bool ReachableMemory::AddNewObject(uint64_t word, uint32_t holder) {
  const std::optional<OutsideObject> object = source_.memory.NewObjectAt(word);
  const AllocationTable::Allocation* borrowed =
      object.has_value() ? source_.table.Borrow(*object, word) : nullptr;
  if (borrowed == nullptr) return false;
  inputs_.mutable_regions(AddAllocation(borrowed->begin, {holder}, *object))
      ->set_is_new(true);
  return true;
}

bool ReachableMemory::AddImport(uint64_t word, Imports& list) {
  for (const auto& [image, added] : images_) {
    const auto* found =
        source_.images[image].state->imports.ContainingOrEndingAt(word);
    if (found == nullptr) continue;
    if (imports_.insert(found->begin).second) {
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

std::optional<pb::Target> ReachableMemory::TargetOf(uint64_t value,
                                                    uint64_t pointee,
                                                    Holder holder) {
  // A struct that is mapped in part starts before its allocation.
  const auto* allocation = source_.table.WithOriginAt(pointee);
  const auto* around = source_.table.allocations().Containing(pointee);
  if (allocation == nullptr ||
      (around != nullptr && around->begin == pointee)) {
    allocation = around;
  }
  pb::Target target;
  if (allocation != nullptr) {
    target.set_region(AddAllocation(allocation->begin, holder));
  } else if (Follow(pointee, holder) && by_address_.Containing(pointee)) {
    target.set_region(by_address_.Containing(pointee)->value);
  } else {
    return std::nullopt;
  }
  target.set_offset(value - inputs_.regions(target.region()).address());
  return target;
}

ReachableMemory::Scan::Scan(ReachableMemory& reach, uint32_t index)
    : reach_(reach),
      index_(index),
      record_(*reach.inputs_.mutable_regions(index)) {
  const SnapshotSource& source = reach.source_;
  const Region& region = reach.regions_[index];
  may_hold_pointers_ = region.allocation == nullptr ||
                       region.allocation->may_hold_pointers ||
                       source.allocations_are_cleared;
  const Extent extent = region.memory.extent;
  const auto add = [&](uint64_t slot, const Attachment& attachment) {
    if (Fits(slot - extent.begin, kWordSize, extent.size)) {
      attachments_[slot - extent.begin] = attachment;
    }
  };
  for (const Extent& host_range : region.host_ranges) {
    for (const AllocationTable::Attachment& noted :
         source.table.AttachmentsIn(host_range)) {
      if (const uint64_t pointee = source.memory.MappedAddress(noted.pointee)) {
        add(source.memory.MappedAddress(noted.slot),
            {pointee + noted.value - noted.pointee, pointee});
      }
    }
  }
  for (auto at = reach.redirections_.lower_bound(extent.begin);
       at != reach.redirections_.end() && at->first < extent.end(); ++at) {
    add(at->first, {at->second, at->second});
  }
}

absl::Status ReachableMemory::Scan::FollowAttachments(uint64_t offset,
                                                      std::string_view chunk) {
  for (auto at = attachments_.lower_bound(offset);
       at != attachments_.end() && at->first < offset + chunk.size();) {
    const auto& [slot, attachment] = *at;
    char word[kWordSize];
    if (chunk.copy(word, kWordSize, slot - offset) < kWordSize) {
      RETURN_IF_ERROR(
          reach_.source_.memory.Read(record_.address() + slot, word));
    }
    // An attachment counts only if nothing has overwritten it since.
    const std::optional<pb::Target> target =
        Load<uint64_t>(word) == attachment.value
            ? reach_.TargetOf(attachment.value, attachment.pointee, {index_})
            : std::nullopt;
    if (!target.has_value()) {
      at = attachments_.erase(at);
      continue;
    }
    pb::Region::Attachment& stored = *record_.add_attachments();
    stored.set_offset(slot);
    *stored.mutable_target() = *target;
    ++at;
  }
  return absl::OkStatus();
}

bool ReachableMemory::Scan::FollowWords(uint64_t offset,
                                        std::string_view chunk) {
  if (record_.uninitialised()) return true;
  return reach_.space_.ForEachAddress(
      record_.address() + offset, chunk, [&](size_t at, uint64_t word) {
        if (attachments_.contains(offset + at)) return;
        if (reach_.Follow(word, {index_})) {
          record_.set_address_like_words(record_.address_like_words() + 1);
        } else if (!may_hold_pointers_) {
          reach_.foreign_.NoteLeftover(word, record_.name());
        } else if (!record_.unreachable()) {
          reach_.foreign_.NoteInput(word, record_.name());
        }
      });
}

}  // namespace omprr
