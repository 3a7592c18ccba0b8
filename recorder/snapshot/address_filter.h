#ifndef OMPRR_RECORDER_SNAPSHOT_ADDRESS_FILTER_H_
#define OMPRR_RECORDER_SNAPSHOT_ADDRESS_FILTER_H_

#include <algorithm>
#include <bitset>
#include <cstdint>
#include <string_view>

#include "base/bytes.h"
#include "base/vector/loops.h"

namespace omprr {

// A test that every address in some ranges passes, and nearly every word of
// plain data fails.
class AddressFilter {
 public:
  // Includes `last`, since a pointer may be one past the end.
  void Add(uint64_t first, uint64_t last) {
    lowest_ = std::min(lowest_, first);
    highest_ = std::max(highest_, last);
    if ((last - first) >> kGranuleBits >= granules_.size()) {
      granules_.set();
      return;
    }
    for (uint64_t granule = first >> kGranuleBits;
         granule <= last >> kGranuleBits; ++granule) {
      granules_[Slot(granule)] = true;
    }
  }

  uint64_t lowest() const { return lowest_; }
  uint64_t highest() const { return highest_; }

  bool Passes(uint64_t word) const {
    return word >= lowest_ && word <= highest_ &&
           granules_[Slot(word >> kGranuleBits)];
  }

  // As ForEachWord, but only for the words that pass. False if none does.
  template <typename Visitor>
  bool ForEachPassing(uint64_t address, std::string_view bytes,
                      Visitor visit) const {
    // Where one word is in range, so are its neighbours.
    constexpr size_t kWordsAfterAHit = 64;
    bool any = false;
    for (size_t at = -address % kWordSize; at + kWordSize <= bytes.size();) {
      at += Loops().find_word_in_range(bytes.data() + at, bytes.size() - at,
                                       lowest_, highest_ - lowest_);
      const size_t end =
          std::min(bytes.size(), at + kWordsAfterAHit * kWordSize);
      for (; at + kWordSize <= end; at += kWordSize) {
        const auto word = Load<uint64_t>(bytes.data() + at);
        if (!Passes(word)) continue;
        any = true;
        visit(at, word);
      }
    }
    return any;
  }

 private:
  static constexpr int kGranuleBits = 24;
  static constexpr int kSlotBits = 15;

  static size_t Slot(uint64_t granule) {
    return granule * 0x9e37'79b9'7f4a'7c15 >> (64 - kSlotBits);
  }

  uint64_t lowest_ = UINT64_MAX;
  uint64_t highest_ = 0;
  std::bitset<size_t{1} << kSlotBits> granules_;
};

}  // namespace omprr

#endif  // OMPRR_RECORDER_SNAPSHOT_ADDRESS_FILTER_H_
