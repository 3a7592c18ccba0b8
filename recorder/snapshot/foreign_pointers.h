#ifndef OMPRR_RECORDER_SNAPSHOT_FOREIGN_POINTERS_H_
#define OMPRR_RECORDER_SNAPSHOT_FOREIGN_POINTERS_H_

#include <cstdint>
#include <optional>
#include <string>

#include "absl/container/flat_hash_map.h"
#include "base/range_map.h"
#include "formats/capture/history.h"
#include "recorder/intercept/loaded_libraries.h"

namespace omprr {

// Samples the words that point into the process but not at device memory, so
// that a replay can explain what it is missing.
class ForeignPointers {
 public:
  using List = google::protobuf::RepeatedPtrField<pb::ForeignPointer>;

  explicit ForeignPointers(List& list) : list_(list) {}

  bool IsHostAddress(uint64_t word) const {
    if (!mappings_.has_value() && ++probes_ <= kMostProbes &&
        IsUnmapped(word)) {
      return false;
    }
    return ranges().Containing(word) != nullptr;
  }

  // Nothing tells where a GPU's heap is, except that it lies near the device's
  // other memory.
  void SuspectHeapAround(uint64_t lowest, uint64_t highest) {
    if (lowest < kLowestDistinctAddress + kNear || lowest > highest) return;
    heap_.Insert(lowest - kNear, highest - lowest + 2 * kNear, true);
  }

  // For a word that is no device address.
  bool IsForeign(uint64_t word) const {
    return IsHostAddress(word) ||
           (heap_.Containing(word) != nullptr && word % 8 == 0);
  }

  // Reading them costs more than all the rest of a small snapshot.
  const RangeMap<bool>& ranges() const {
    if (!mappings_.has_value()) mappings_ = ReadHostMappings();
    return *mappings_;
  }
  const RangeMap<bool>& heap() const { return heap_; }

  // `word` is foreign.
  void Add(uint64_t word, const std::string& holder) {
    const auto& mapping =
        *(IsHostAddress(word) ? ranges() : heap_).Containing(word);
    const bool is_new_mapping = sampled_mappings_[mapping.begin]++ == 0;
    if (!is_new_mapping &&
        (list_.size() >= kMostInAll ||
         ++samples_[{holder, mapping.begin}] > kMostPerHolder)) {
      return;
    }
    pb::ForeignPointer& pointer = *list_.Add();
    pointer.set_value(word);
    pointer.set_holder(holder);
    pointer.set_mapping_begin(mapping.begin);
    pointer.set_mapping_end(mapping.end());
  }

 private:
  static constexpr uint64_t kNear = uint64_t{1} << 34;
  static constexpr int kMostPerHolder = 8;
  static constexpr int kMostInAll = 256;
  // They cost about as much as reading the mappings.
  static constexpr int kMostProbes = 256;

  List& list_;
  mutable std::optional<RangeMap<bool>> mappings_;
  mutable int probes_ = 0;
  RangeMap<bool> heap_;
  absl::flat_hash_map<uint64_t, uint64_t> sampled_mappings_;
  absl::flat_hash_map<std::pair<std::string, uint64_t>, uint64_t> samples_;
};

}  // namespace omprr

#endif  // OMPRR_RECORDER_SNAPSHOT_FOREIGN_POINTERS_H_
