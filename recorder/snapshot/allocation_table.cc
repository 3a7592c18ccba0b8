#include "recorder/snapshot/allocation_table.h"

#include <algorithm>
#include <utility>

#include "base/bytes.h"

namespace omprr {

AllocationTable::Allocation& AllocationTable::Insert(uint64_t address,
                                                     uint64_t size,
                                                     Details details) {
  // Whatever was there has been freed behind the runtime's back.
  while (const Allocation* stale = allocations_.Overlapping(address, size)) {
    Freed(stale->begin);
  }
  details.serial = next_serial_++;
  const uint64_t origin = address + details.origin;
  if (origin - address >= size) outside_origins_[origin] = address;
  filter_.Add(address, address + size);
  filter_.Add(origin, origin);
  return allocations_.Insert(address, size, std::move(details));
}

void AllocationTable::Allocated(uint64_t address, uint64_t size,
                                Details details) {
  if (address != 0 && size != 0) Insert(address, size, std::move(details));
}

void AllocationTable::Freed(uint64_t address) {
  const Allocation* allocation = allocations_.Containing(address);
  if (allocation == nullptr) return;
  for (const auto& [host_address, size] : allocation->value.host_ranges) {
    attachments_.erase(attachments_.lower_bound(host_address),
                       attachments_.lower_bound(host_address + size));
    associations_.erase(host_address);
  }
  // The default of LIBOMPTARGET_MEMORY_MANAGER_THRESHOLD.
  constexpr uint64_t kLargestKept = 8 << 10;
  if (!allocation->value.is_external && allocation->size <= kLargestKept)
    kept_by_runtime_.insert(allocation->begin);
  const uint64_t origin = allocation->begin + allocation->value.origin;
  if (WithOriginAt(origin) == allocation) outside_origins_.erase(origin);
  allocations_.Erase(allocation->begin);
}

bool AllocationTable::Copied(uint64_t to, uint64_t from, bool by_construct) {
  Allocation* allocation = allocations_.Containing(to);
  if (allocation == nullptr) return false;
  Details& details = allocation->value;
  details.may_hold_pointers = true;
  // A construct copies data from the variable itself, but attaches a pointer
  // from a temporary of the runtime's.
  const bool is_attachment =
      by_construct && !details.host_ranges.empty() &&
      std::ranges::none_of(details.host_ranges, [&](const Extent& range) {
        return from - range.begin < range.size;
      });
  details.may_be_written |= !is_attachment;
  return true;
}

void AllocationTable::Associated(uint64_t address, uint64_t size,
                                 uint64_t host_address) {
  if (size == 0) return;
  Allocation* allocation = allocations_.Containing(address);
  if (allocation == nullptr || allocation->end() < address + size) {
    // External ranges that overlap are one buffer, seen in pieces.
    Details merged = {
        .may_hold_pointers = true, .may_be_written = true, .is_external = true};
    uint64_t begin = address;
    uint64_t end = address + size;
    while (const Allocation* part =
               allocations_.Overlapping(begin, end - begin)) {
      begin = std::min(begin, part->begin);
      end = std::max(end, part->end());
      merged.host_ranges.insert(merged.host_ranges.end(),
                                part->value.host_ranges.begin(),
                                part->value.host_ranges.end());
      allocations_.Erase(part->begin);
    }
    allocation = &Insert(begin, end - begin, std::move(merged));
  }
  if (associations_.try_emplace(host_address, address).second) {
    allocation->value.host_ranges.push_back({host_address, size});
  }
}

void AllocationTable::Disassociated(uint64_t host_address) {
  const auto association = associations_.extract(host_address);
  Allocation* allocation = association.empty()
                               ? nullptr
                               : allocations_.Containing(association.mapped());
  if (allocation == nullptr) return;
  std::erase_if(allocation->value.host_ranges, [&](const Extent& range) {
    return range.begin == host_address;
  });
  // Its owner may now free it without a word.
  if (allocation->value.is_external && allocation->value.host_ranges.empty()) {
    Freed(allocation->begin);
  }
}

AllocationTable::Allocation* AllocationTable::Borrow(
    const OutsideObject& object, uint64_t address) {
  uint64_t begin = object.extent.begin;
  uint64_t end = object.extent.end();
  if (kept_by_runtime_.contains(begin) && !object.place.has_value())
    return nullptr;
  // Parts of a pool may be here already, through omp_target_associate_ptr.
  while (const Allocation* part =
             allocations_.Overlapping(begin, end - begin)) {
    if (!part->value.is_external) return nullptr;
    if (part->begin > address) {
      end = part->begin;
    } else {
      begin = part->end();
    }
    if (address < begin) return nullptr;
  }
  if (begin >= end) return nullptr;
  Allocation& added = Insert(begin, end - begin,
                             {.name = object.name,
                              .may_hold_pointers = true,
                              .may_be_written = true,
                              .is_external = true});
  if (auto earlier = earlier_chunk_ids_.extract({begin, end - begin});
      !earlier.empty())
    added.value.last_chunk_ids = std::move(earlier.mapped());
  borrowed_.emplace_back(begin, added.value.serial);
  return &added;
}

void AllocationTable::ForgetBorrowed() {
  constexpr uint64_t kSmallestRemembered = 64 << 10;
  constexpr size_t kMostRemembered = 4096;
  if (earlier_chunk_ids_.size() > kMostRemembered) earlier_chunk_ids_.clear();
  for (const auto& [address, serial] : std::exchange(borrowed_, {})) {
    Allocation* allocation = allocations_.Containing(address);
    if (allocation == nullptr || allocation->value.serial != serial) continue;
    if (allocation->size >= kSmallestRemembered)
      earlier_chunk_ids_[{address, allocation->size}] =
          std::move(allocation->value.last_chunk_ids);
    Freed(address);
  }
}

void AllocationTable::NoteAttachment(const Attachment& attachment) {
  attachments_[attachment.slot] = attachment;
}

std::vector<AllocationTable::Attachment> AllocationTable::AttachmentsIn(
    Extent host_range) const {
  std::vector<Attachment> found;
  for (auto at = attachments_.lower_bound(host_range.begin);
       at != attachments_.end() && at->first < host_range.end(); ++at) {
    found.push_back(at->second);
  }
  return found;
}

const AllocationTable::Allocation* AllocationTable::Near(
    uint64_t address) const {
  constexpr uint64_t kFarthest = 1 << 20;
  if (address < kFarthest || address > INT64_MAX) return nullptr;
  const Allocation* below =
      allocations_.Overlapping(address - kFarthest, kFarthest);
  const uint64_t farthest_above =
      below == nullptr ? kFarthest
                       : std::max(kPageSize, address - below->end());
  // Overlapping gives the last allocation in a range, and we want the first.
  const Allocation* above = nullptr;
  for (uint64_t size = farthest_above + 1;
       const Allocation* next = allocations_.Overlapping(address, size);
       size = next->begin - std::min(next->begin, address)) {
    above = next;
  }
  return above != nullptr ? above : below;
}

const AllocationTable::Allocation* AllocationTable::WithOriginAt(
    uint64_t address) const {
  const auto found = outside_origins_.find(address);
  return found == outside_origins_.end()
             ? nullptr
             : allocations_.Containing(found->second);
}

}  // namespace omprr
