#include "recorder/snapshot/mapping_watch.h"

#include <sys/uio.h>
#include <unistd.h>

#include <utility>

#include "base/bytes.h"

namespace omprr {
namespace {

constexpr uint64_t kPieceSize = 64 << 10;
// Of one region, for one launch.
constexpr uint64_t kMostStaleBytes = 1 << 20;
constexpr size_t kMostExtents = 4096;

// The program may have freed memory that is still mapped.
bool ReadSafely(uint64_t address, std::span<char> bytes) {
  const iovec to = {bytes.data(), bytes.size()};
  const iovec from = {PointerTo(address), bytes.size()};
  return std::cmp_equal(process_vm_readv(getpid(), &to, 1, &from, 1, 0),
                        bytes.size());
}

}  // namespace

void MappingWatch::Mapped(uint64_t allocation, uint64_t address, Extent host) {
  if (host.size == 0 || by_host_.Overlapping(host.begin, host.size) != nullptr)
    return;
  by_host_.Insert(host.begin, host.size,
                  {.host = host, .address = address, .region = allocation});
  by_device_.Insert(allocation, address - allocation + host.size, host.begin);
}

void MappingWatch::AddGlobal(uint64_t host_address, std::string initial) {
  const Extent host = {host_address, initial.size()};
  if (host.size == 0 || by_host_.Overlapping(host.begin, host.size) != nullptr)
    return;
  by_host_
      .Insert(
          host.begin, host.size,
          {.host = host, .copied = std::move(initial), .came_from_host = true})
      .value.known.Add({0, host.size});
}

MappingWatch::Mapping* MappingWatch::AtDevice(uint64_t address) {
  const auto* found = by_device_.Containing(address);
  return found == nullptr ? nullptr : &by_host_.Containing(found->value)->value;
}

// Null unless the two addresses stand for each other.
MappingWatch::Mapping* MappingWatch::AtHost(uint64_t host_address,
                                            uint64_t device_address) {
  auto* found = by_host_.Containing(host_address);
  if (found == nullptr) return nullptr;
  Mapping& mapping = found->value;
  return mapping.address == 0 ||
                 device_address - mapping.address == host_address - found->begin
             ? &mapping
             : nullptr;
}

void MappingWatch::Freed(uint64_t allocation, uint64_t uncaptured_launches) {
  Mapping* mapping = AtDevice(allocation);
  if (mapping == nullptr) return;
  NoteDropped(*mapping, uncaptured_launches);
  by_device_.Erase(mapping->region);
  by_host_.Erase(uint64_t{mapping->host.begin});
}

void MappingWatch::Ended(uint64_t uncaptured_launches) {
  for (const auto& [begin, entry] : by_host_)
    NoteDropped(by_host_.Containing(begin)->value, uncaptured_launches);
}

void MappingWatch::NoteDropped(Mapping& mapping, uint64_t uncaptured_launches) {
  std::optional<pb::DroppedWrite> write = std::exchange(mapping.last_write, {});
  const Extent whole = {0, mapping.host.size};
  const std::vector<Extent> saved = mapping.copied_back.Within(whole);
  if (!write.has_value() ||
      mapping.uncaptured_launches != uncaptured_launches ||
      saved == std::vector{whole} || saved.size() > kMostExtents)
    return;
  for (const Extent& extent : saved) {
    pb::Region::Extent& stored = *write->add_copied_back();
    stored.set_offset(mapping.address - mapping.region + extent.begin);
    stored.set_size(extent.size);
  }
  dropped_.push_back(*std::move(write));
}

void MappingWatch::ReadHost(Mapping& mapping, Extent offsets) {
  offsets.size = std::min(offsets.size, mapping.host.size - offsets.begin);
  mapping.copied.resize(mapping.host.size);
  if (ReadSafely(mapping.host.begin + offsets.begin,
                 {&mapping.copied[offsets.begin], offsets.size}))
    mapping.known.Add(offsets);
}

void MappingWatch::Copied(uint64_t to, uint64_t from, uint64_t size) {
  if (Mapping* mapping = AtHost(from, to)) {
    mapping->came_from_host = true;
    return ReadHost(*mapping, {from - mapping->host.begin, size});
  }
  if (AtHost(to, from) != nullptr) arriving_.push_back({to, size});
  // A copy to any other place saves the values too.
  if (Mapping* mapping = AtDevice(from);
      mapping != nullptr && from >= mapping->address)
    mapping->copied_back.Add({from - mapping->address, size});
}

void MappingWatch::Settle() {
  for (const Extent& extent : std::exchange(arriving_, {})) {
    if (auto* found = by_host_.Containing(extent.begin))
      ReadHost(found->value, {extent.begin - found->begin, extent.size});
  }
}

// A word is stale if the host has changed it since its last copy, and the
// device has not.
void MappingWatch::AddStaleValues(const Mapping& mapping,
                                  const MemoryAccess& memory,
                                  pb::Region& region) {
  uint64_t stored = 0;
  std::string host;
  std::string device;
  for (const Extent& known : mapping.known.Within({0, mapping.host.size})) {
    for (uint64_t begin = known.begin; begin < known.end();
         begin += kPieceSize) {
      const std::string_view copied =
          std::string_view(mapping.copied)
              .substr(begin, std::min(kPieceSize, known.end() - begin));
      host.resize(copied.size());
      device.resize(copied.size());
      if (stored >= kMostStaleBytes) return;
      if (!ReadSafely(mapping.host.begin + begin, host) || host == copied ||
          !memory.Read(mapping.address + begin, device).ok())
        continue;
      for (size_t at = 0; at < copied.size(); at += kWordSize) {
        const std::string_view word = copied.substr(at, kWordSize);
        if (host.compare(at, word.size(), word) == 0 ||
            device.compare(at, word.size(), word) != 0)
          continue;
        const uint64_t offset = mapping.address - mapping.region + begin + at;
        const auto last = region.stale().rbegin();
        if (region.stale().empty() ||
            last->offset() + last->host_bytes().size() != offset)
          region.add_stale()->set_offset(offset);
        region.mutable_stale()->rbegin()->mutable_host_bytes()->append(
            host, at, word.size());
        stored += word.size();
      }
    }
  }
}

void MappingWatch::AddStaleValues(const SnapshotSource& source,
                                  pb::Inputs& inputs) {
  Settle();
  for (const SnapshotSource::Image& image : source.images) {
    for (const ImageState::Variable& variable : image.state->variables) {
      auto* global = by_host_.Containing(variable.host_address);
      if (global == nullptr || global->value.address != 0 ||
          global->size != variable.size)
        continue;
      global->value.address = global->value.region = variable.address;
      by_device_.Insert(variable.address, variable.size, global->begin);
    }
  }
  for (pb::Region& region : *inputs.mutable_regions()) {
    if (const Mapping* mapping = AtDevice(region.address());
        mapping != nullptr && !region.unreachable())
      AddStaleValues(*mapping, source.memory, region);
  }
}

void MappingWatch::Launched(uint64_t index, const pb::Inputs& inputs,
                            const pb::Outputs& outputs,
                            uint64_t uncaptured_launches) {
  // A launch that changes nothing may still write the unsaved values again.
  for (int i = 0; i < inputs.regions_size(); ++i) {
    Mapping* mapping = AtDevice(inputs.regions(i).address());
    if (mapping == nullptr || inputs.regions(i).unreachable() ||
        !mapping->last_write.has_value())
      continue;
    mapping->last_write->set_launch(index);
    mapping->last_write->set_region(i);
  }
  for (const pb::Outputs::Change& change : outputs.changes()) {
    Mapping* mapping = AtDevice(inputs.regions(change.region()).address());
    if (mapping == nullptr || !mapping->came_from_host) continue;
    mapping->last_write.emplace().set_launch(index);
    mapping->last_write->set_region(change.region());
    mapping->uncaptured_launches = uncaptured_launches;
    mapping->copied_back = {};
  }
}

}  // namespace omprr
