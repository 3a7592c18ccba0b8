#include "recorder/snapshot/address_space.h"

#include <algorithm>
#include <utility>

#include "formats/capture/history.h"

namespace omprr {
namespace {

// Nothing tells where a GPU's heap is, except that it lies within about this
// distance of the device's other memory.
constexpr uint64_t kFarthestHeap = uint64_t{1} << 34;

// They cost about as much as reading the host's mappings.
constexpr int kMostProbes = 256;

}  // namespace

AddressSpace::AddressSpace(const SnapshotSource& source) : source_(source) {
  for (int i = 0; std::cmp_less(i, source.images.size()); ++i) {
    const ImageState& state = *source.images[i].state;
    if (state.base.has_value()) {
      images_.Insert(*state.base, state.span, i);
    } else {
      for (const ImageState::Variable& variable : state.variables) {
        images_.Insert(variable.address, variable.size, i);
      }
    }
    for (const auto& [address, name] : state.indirect_functions) {
      indirect_functions_[address] = i;
    }
  }
  ForgetHostMappings();
}

void AddressSpace::ForgetHostMappings() {
  host_mappings_.reset();
  probes_ = 0;
  filter_has_host_ = false;
  filter_ = source_.table.filter();
  AddToFilter(images_);
  AddToFilter(source_.own_image().imports);
  const uint64_t lowest = filter_.lowest();
  const uint64_t highest = filter_.highest();
  if (!source_.is_cpu && source_.own_image().uses_allocator &&
      lowest >= kLowestDistinctAddress + kFarthestHeap && lowest <= highest) {
    suspected_heap_ = {lowest - kFarthestHeap,
                       highest - lowest + 2 * kFarthestHeap};
    filter_.Add(suspected_heap_.begin, suspected_heap_.end());
  }
}

std::optional<int> AddressSpace::ImageAt(uint64_t word) const {
  const auto* range = images_.ContainingOrEndingAt(word);
  return range == nullptr ? std::nullopt : std::optional(range->value);
}

std::optional<int> AddressSpace::ImageOfIndirectFunction(uint64_t word) const {
  const auto found = indirect_functions_.find(word);
  return found == indirect_functions_.end() ? std::nullopt
                                            : std::optional(found->second);
}

bool AddressSpace::IsDeviceAddress(uint64_t word) const {
  return source_.table.allocations().ContainingOrEndingAt(word) != nullptr ||
         source_.table.WithOriginAt(word) != nullptr ||
         ImageAt(word).has_value();
}

const HostMappings::Entry* AddressSpace::HostMappingAt(uint64_t word) {
  if (!host_mappings_.has_value() && ++probes_ <= kMostProbes &&
      source_.memory.IsUnmapped(word)) {
    return nullptr;
  }
  return host_mappings().Containing(word);
}

std::optional<Extent> AddressSpace::ForeignRangeAt(uint64_t word) {
  if (const HostMappings::Entry* mapping = HostMappingAt(word)) {
    return Extent{mapping->begin, mapping->size};
  }
  if (word - suspected_heap_.begin < suspected_heap_.size &&
      word % kWordSize == 0) {
    return suspected_heap_;
  }
  return std::nullopt;
}

std::vector<Extent> AddressSpace::UnreadableParts(Extent memory) {
  std::vector<Extent> parts;
  // If Linux did not say, zeros in place of real data would be the worse guess.
  if (host_mappings().empty()) return parts;
  for (uint64_t end = memory.end(); end > memory.begin;) {
    const auto* last =
        host_mappings().Overlapping(memory.begin, end - memory.begin);
    const uint64_t gap = last == nullptr ? memory.begin : last->end();
    if (gap < end) parts.push_back({gap, end - gap});
    end = last == nullptr ? memory.begin : last->begin;
  }
  std::ranges::reverse(parts);
  return parts;
}

const HostMappings& AddressSpace::host_mappings() {
  if (!host_mappings_.has_value()) {
    host_mappings_ = source_.memory.ReadHostMappings();
  }
  return *host_mappings_;
}

const AddressFilter& AddressSpace::filter() {
  if (!std::exchange(filter_has_host_, true)) AddToFilter(host_mappings());
  return filter_;
}

}  // namespace omprr
