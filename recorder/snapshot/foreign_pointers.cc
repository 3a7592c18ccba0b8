#include "recorder/snapshot/foreign_pointers.h"

#include "formats/capture/cuda_heap.h"
#include "formats/capture/history.h"

namespace omprr {
namespace {

using Meaning = LaunchParameter::Meaning;

constexpr int kMostSamplesPerHolder = 8;
constexpr int kMostSamples = 256;

}  // namespace

std::optional<Extent> ForeignPointers::RangeAt(uint64_t word) {
  // It could be an allocation that was never reported.
  if (!source_.table_is_complete) return std::nullopt;
  return space_.ForeignRangeAt(word);
}

// A non-PIE program lies where ordinary integers do: 1 << 22 is its first byte.
// There, only memory to which a kernel could send its results counts.
bool ForeignPointers::LooksLikePointer(uint64_t word) {
  if (word >= kCudaHeapBegin) return true;
  const HostMappings::Entry* mapping = space_.HostMappingAt(word);
  return mapping != nullptr && mapping->value.is_writable;
}

pb::Caveat::Kind ForeignPointers::KindOf(uint64_t word) {
  // The CPU's kernels allocate from the host's own heap.
  const bool may_be_heap = source_.is_cpu
                               ? source_.own_image().uses_allocator
                               : space_.HostMappingAt(word) == nullptr;
  return may_be_heap ? pb::Caveat::DEVICE_HEAP : pb::Caveat::HOST_POINTER;
}

void ForeignPointers::NoteParameter(const LaunchParameter& parameter,
                                    const std::string& name) {
  const uint64_t word = parameter.value;
  const std::optional<Extent> range = RangeAt(word);
  // On a GPU, a 1-based pointer lies in no mapping.
  if (!range.has_value() &&
      (word < kLowestDistinctAddress || source_.table.Near(word) == nullptr)) {
    return;
  }
  Sample(word, name, range);
  if (parameter.meaning == Meaning::kNumber
          ? word < kLowestDistinctAddress
          : parameter.meaning == Meaning::kUnknown && !LooksLikePointer(word)) {
    return;
  }
  AddCaveat(caveats_,
            parameter.kind == pb::Parameter::UNMAPPED && range.has_value()
                ? pb::Caveat::HOST_POINTER
                : KindOf(word),
            name, /*is_parameter=*/true);
}

void ForeignPointers::NoteInput(uint64_t word, const std::string& holder) {
  const std::optional<Extent> range = RangeAt(word);
  if (!range.has_value()) return;
  Sample(word, holder, range);
  if (LooksLikePointer(word)) AddCaveat(caveats_, KindOf(word), holder);
}

void ForeignPointers::NoteLeftover(uint64_t word, const std::string& holder) {
  const std::optional<Extent> range = RangeAt(word);
  if (range.has_value()) Sample(word, holder, range);
}

bool ForeignPointers::MattersAsOutput(uint64_t word) {
  return (word >= kLowestDistinctAddress ||
          source_.own_image().uses_allocator) &&
         RangeAt(word).has_value();
}

void ForeignPointers::NoteOutput(uint64_t word, const pb::Region& holder) {
  Sample(word, holder.name(), RangeAt(word));
  const pb::Caveat::Kind kind = KindOf(word);
  if (space_.ImageOfIndirectFunction(word).has_value() ||
      (kind == pb::Caveat::HOST_POINTER && word < kLowestDistinctAddress)) {
    return;
  }
  AddCaveat(caveats_, kind, holder.name());
  // So that the launches that read it get the caveat too.
  if (auto* allocation =
          source_.table.allocations().Containing(holder.address())) {
    allocation->value.may_hold_pointers = true;
  }
}

void ForeignPointers::Sample(uint64_t word, const std::string& holder,
                             const std::optional<Extent>& range) {
  if (range.has_value() && by_range_[range->begin]++ > 0 &&
      (samples_.size() >= kMostSamples ||
       ++by_holder_[{holder, range->begin}] > kMostSamplesPerHolder)) {
    return;
  }
  pb::ForeignPointer& pointer = *samples_.Add();
  pointer.set_value(word);
  pointer.set_holder(holder);
  if (range.has_value()) {
    pointer.set_mapping_begin(range->begin);
    pointer.set_mapping_end(range->end());
  }
  if (const AllocationTable::Allocation* near = source_.table.Near(word)) {
    pointer.set_nearby_begin(near->begin);
    pointer.set_nearby_end(near->end());
  }
}

}  // namespace omprr
