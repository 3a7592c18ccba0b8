#ifndef OMPRR_REPLAYER_RUN_ADDRESS_MAP_H_
#define OMPRR_REPLAYER_RUN_ADDRESS_MAP_H_

#include <cstdint>
#include <optional>

#include "absl/container/flat_hash_map.h"
#include "base/range_map.h"

namespace omprr {

// Translates addresses between the recorded run and a replay.
class AddressMap {
 public:
  struct Translation {
    uint64_t address;
    int region;  // -1 for an image's code or constants.
  };

  // Ranges must not overlap, on either side.
  void AddRange(uint64_t recorded, uint64_t size, uint64_t replayed,
                int region);

  // One value that no range explains, such as the base of p[2048:64].
  void AddValue(uint64_t recorded, uint64_t replayed, int region);

  std::optional<Translation> Forward(uint64_t recorded) const {
    if (recorded < lowest_ || recorded > highest_) return std::nullopt;
    return forward_.Find(recorded);
  }

  // The word itself if it is no address of the replay.
  uint64_t Backward(uint64_t replayed) const;

  // Whether the words are equal, or are one pointer before and after the move.
  bool Match(uint64_t recorded, uint64_t replayed) const;

 private:
  struct Direction {
    std::optional<Translation> InRange(uint64_t address) const;
    std::optional<Translation> Find(uint64_t address) const;

    RangeMap<Translation> ranges;
    absl::flat_hash_map<uint64_t, Translation> values;
  };

  Direction forward_;
  Direction backward_;
  uint64_t lowest_ = UINT64_MAX;
  uint64_t highest_ = 0;
};

}  // namespace omprr

#endif  // OMPRR_REPLAYER_RUN_ADDRESS_MAP_H_
