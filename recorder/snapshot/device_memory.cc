#include "recorder/snapshot/device_memory.h"

#include <algorithm>
#include <utility>

namespace omprr {

DeviceMemory::Allocation& DeviceMemory::Insert(uint64_t address, uint64_t size,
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

void DeviceMemory::Allocated(uint64_t address, uint64_t size,
                             uint64_t host_address) {
  if (address == 0 || size == 0) return;
  Details details;
  if (host_address != 0) {
    uint64_t mapped_size = size;
    const Construct* construct = Construct::Current();
    if (auto variable = construct == nullptr
                            ? std::nullopt
                            : construct->VariableAt(host_address)) {
      // Part of a struct is padded at the front, to keep its alignment.
      mapped_size = std::min<uint64_t>(size, variable->entry.size);
      details.name = std::move(variable->name);
      details.origin =
          size - mapped_size + variable->entry.Origin() - host_address;
    }
    details.host_ranges = {{host_address, mapped_size}};
  }
  Insert(address, size, std::move(details));
}

void DeviceMemory::Freed(uint64_t address) {
  const Allocation* allocation = allocations_.Containing(address);
  if (allocation == nullptr) return;
  for (const auto& [host_address, size] : allocation->value.host_ranges) {
    attachments_.erase(attachments_.lower_bound(host_address),
                       attachments_.lower_bound(host_address + size));
    associations_.erase(host_address);
  }
  const uint64_t origin = allocation->begin + allocation->value.origin;
  if (WithOriginAt(origin) == allocation) outside_origins_.erase(origin);
  allocations_.Erase(allocation->begin);
}

void DeviceMemory::Written(uint64_t address) {
  if (Allocation* allocation = allocations_.Containing(address)) {
    allocation->value.written = true;
  }
}

void DeviceMemory::Associated(uint64_t address, uint64_t size,
                              uint64_t host_address) {
  if (size == 0) return;
  Allocation* allocation = allocations_.Containing(address);
  if (allocation == nullptr || allocation->end() < address + size) {
    // External ranges that overlap are one buffer, seen in pieces.
    Details merged = {.written = true, .is_external = true};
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
    allocation->value.host_ranges.emplace_back(host_address, size);
  }
}

void DeviceMemory::Disassociated(uint64_t host_address) {
  const auto association = associations_.extract(host_address);
  Allocation* allocation = association.empty()
                               ? nullptr
                               : allocations_.Containing(association.mapped());
  if (allocation == nullptr) return;
  std::erase_if(allocation->value.host_ranges,
                [&](const auto& range) { return range.first == host_address; });
  // Its owner may now free it without a word.
  if (allocation->value.is_external && allocation->value.host_ranges.empty()) {
    Freed(allocation->begin);
  }
}

void DeviceMemory::NoteAttachment(const MapEntry& entry) {
  attachments_[entry.base] = {entry.base, entry.Origin(), entry.begin};
}

std::vector<DeviceMemory::Attachment> DeviceMemory::AttachmentsIn(
    uint64_t host_address, uint64_t size) const {
  std::vector<Attachment> found;
  for (auto at = attachments_.lower_bound(host_address);
       at != attachments_.end() && at->first - host_address < size; ++at) {
    found.push_back(at->second);
  }
  return found;
}

const DeviceMemory::Allocation* DeviceMemory::WithOriginAt(
    uint64_t address) const {
  const auto found = outside_origins_.find(address);
  return found == outside_origins_.end()
             ? nullptr
             : allocations_.Containing(found->second);
}

}  // namespace omprr
