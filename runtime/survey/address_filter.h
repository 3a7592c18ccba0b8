#ifndef OMPRR_RUNTIME_SURVEY_ADDRESS_FILTER_H_
#define OMPRR_RUNTIME_SURVEY_ADDRESS_FILTER_H_

#include <algorithm>
#include <cstdint>
#include <string_view>

#include "base/bytes.h"
#include "base/vector/loops.h"
#include "runtime/survey/protocol.h"

namespace omprr {

// Builds a survey::Filter, and applies it on the host.
class AddressFilter {
 public:
  // It passes all that could be an address in any process, and still fails
  // nearly every floating-point number.
  static const AddressFilter& Widest() {
    static const AddressFilter widest = [] {
      AddressFilter filter;
      filter.Add(kPageSize, uint64_t{1} << 56);
      return filter;
    }();
    return widest;
  }

  // Includes `last`, since a pointer may be one past the end.
  void Add(uint64_t first, uint64_t last) {
    using survey::Filter;
    bits_.lowest = std::min(bits_.lowest, first);
    bits_.highest = std::max(bits_.highest, last);
    if ((last - first) >> Filter::kGranuleBits >> Filter::kSlotBits != 0) {
      std::ranges::fill(bits_.slots, UINT32_MAX);
      return;
    }
    for (uint64_t granule = first >> Filter::kGranuleBits;
         granule <= last >> Filter::kGranuleBits; ++granule) {
      const uint32_t slot = Filter::Slot(granule);
      bits_.slots[slot / 32] |= uint32_t{1} << slot % 32;
    }
  }

  const survey::Filter& bits() const { return bits_; }
  uint64_t lowest() const { return bits_.lowest; }
  uint64_t highest() const { return bits_.highest; }

  bool Passes(uint64_t word) const {
    return word >= lowest() && word <= highest() && bits_.IsSet(word);
  }

  // Whether any word lies between the lowest and the highest that pass.
  bool HasWordInRange(uint64_t address, std::string_view bytes) const {
    bytes.remove_prefix(std::min<size_t>(-address % kWordSize, bytes.size()));
    return Loops().find_word_in_range(bytes.data(), bytes.size(), lowest(),
                                      highest() - lowest()) +
               kWordSize <=
           bytes.size();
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
                                       lowest(), highest() - lowest());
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
  survey::Filter bits_;
};

}  // namespace omprr

#endif  // OMPRR_RUNTIME_SURVEY_ADDRESS_FILTER_H_
