#include "recorder/snapshot/address_space.h"

#include <algorithm>
#include <utility>

#include "formats/capture/cuda_heap.h"
#include "formats/capture/history.h"

namespace omprr {
namespace {

// No driver tells where a GPU's heap is. It may lie within about this distance
// of the device's other memory.
constexpr uint64_t kFarthestHeap = uint64_t{1} << 34;

constexpr Extent kUsualCudaHeap = {kCudaHeapBegin,
                                   kUsualCudaHeapEnd - kCudaHeapBegin};
constexpr uint64_t kLargestHeap = uint64_t{1} << 38;

// They cost about as much as reading the host's mappings.
constexpr int kMostProbes = 256;

}  // namespace

AddressSpace::AddressSpace(const SnapshotSource& source) : source_(source) {
  for (int i = 0; std::cmp_less(i, source.images.size()); ++i) {
    const ImageState& state = *source.images[i].state;
    if (state.base.has_value()) {
      for (const Extent& part : state.parts)
        images_.Insert(part.begin, part.size, i);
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
  if (source_.own_image().uses_cuda_heap)
    filter_.Add(kUsualCudaHeap.begin, kUsualCudaHeap.end());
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
  for (const SnapshotSource::Image& image : source_.images) {
    if (word - image.state->arena.begin < image.state->arena.size)
      return image.state->arena;
  }
  if (const HostMappings::Entry* mapping = HostMappingAt(word)) {
    return Extent{mapping->begin, mapping->size};
  }
  return word % kWordSize == 0 ? SuspectedHeapAt(word) : std::nullopt;
}

std::optional<Extent> AddressSpace::SuspectedHeapAt(uint64_t word) {
  if (word - suspected_heap_.begin < suspected_heap_.size)
    return suspected_heap_;
  if (!source_.own_image().uses_cuda_heap) return std::nullopt;
  if (word - kUsualCudaHeap.begin < kUsualCudaHeap.size) return kUsualCudaHeap;
  if (word - kEndOfCudaPool >= kLargestHeap) return std::nullopt;
  const HostMappings::Entry* large = reservations().Containing(word);
  if (large == nullptr || large->begin < kUsualCudaHeap.begin ||
      large->begin > kEndOfCudaPool)
    return std::nullopt;
  return Extent{kEndOfCudaPool, large->end() - kEndOfCudaPool};
}

std::optional<OutsideObject> AddressSpace::OutsideObjectAt(
    uint64_t word, std::optional<MemoryAccess::Search> search) {
  // Without the runtime's reports, its own memory would pass for another's.
  if (!source_.table_is_complete) return std::nullopt;
  if (std::optional<OutsideObject> found = AskDriver(word)) return found;
  // The address may be the end of an object, and of its mapping.
  if (!search.has_value() ||
      (HostMappingAt(word) == nullptr && HostMappingAt(word - 1) == nullptr))
    return std::nullopt;
  std::optional<OutsideObject> found =
      source_.memory.HostObjectAt(word, *search);
  if (!found.has_value() ||
      images_.Overlapping(found->extent.begin, found->extent.size))
    return std::nullopt;
  return found;
}

std::optional<OutsideObject> AddressSpace::AskDriver(uint64_t word) {
  if (source_.is_cpu || word < kLowestDistinctAddress ||
      unknown_.contains(word) || !MayBeDriversMemory(word)) {
    return std::nullopt;
  }
  std::optional<OutsideObject> found = source_.memory.DriverAllocationAt(word);
  // It may be another GPU's, and out of this one's reach.
  char probe[1];
  if (found.has_value() &&
      !images_.Overlapping(found->extent.begin, found->extent.size) &&
      !HoldsDeviceHeap(found->extent) &&
      (found->place.has_value() ? source_.may_hold_host_memory
                                : source_.memory.Read(word, probe).ok())) {
    return found;
  }
  unknown_.insert(word);
  return std::nullopt;
}

bool AddressSpace::MayBeDriversMemory(uint64_t word) {
  // The host can write to managed and pinned memory, and with a large BAR to a
  // GPU's own.
  if (const HostMappings::Entry* mapping = HostMappingAt(word))
    return mapping->value.is_writable;
  return host_mappings_.has_value() &&
         reservations().Containing(word) != nullptr;
}

// A replay has a heap of its own, so the kernel would not change a copy.
bool AddressSpace::HoldsDeviceHeap(Extent allocation) const {
  return std::ranges::any_of(source_.images, [&](const auto& image) {
    char cursor[kWordSize];
    return image.state->heap_cursor != 0 &&
           source_.memory.Read(image.state->heap_cursor, cursor).ok() &&
           Load<uint64_t>(cursor) - allocation.begin <= allocation.size;
  });
}

const HostMappings& AddressSpace::reservations() {
  if (!reservations_.has_value())
    reservations_ = source_.memory.ReadReservations();
  return *reservations_;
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
  if (std::exchange(filter_has_host_, true)) return filter_;
  AddToFilter(host_mappings());
  if (!source_.is_cpu) AddToFilter(reservations());
  return filter_;
}

}  // namespace omprr
