#ifndef OMPRR_REPLAYER_RUN_DIVERSION_H_
#define OMPRR_REPLAYER_RUN_DIVERSION_H_

#include <cstdint>
#include <optional>

#include "base/range_map.h"
#include "formats/capture/capture.pb.h"

namespace omprr {

// A pointer to memory that was not captured could, in a replay, lead anywhere:
// to nothing, to the worker's stack, or to the rest of a captured page. So it
// is moved to Linux's half of the address space, where every access faults and
// tells which pointer was followed.
class Diversion {
 public:
  explicit Diversion(const pb::Inputs& inputs);

  // Absent unless the word points into a mapping that the recorder saw in use.
  std::optional<uint64_t> Divert(uint64_t word) const {
    return word < lowest_ || word > highest_ ? std::nullopt
                                             : Shift(forward_, word);
  }

  // The recorded address, even for an access some way outside its mapping.
  std::optional<uint64_t> Original(uint64_t word) const {
    return word < kFirstTrap ? std::nullopt : Shift(backward_, word);
  }

 private:
  static constexpr uint64_t kFirstTrap = 0xffff'9000'0000'0000;

  static std::optional<uint64_t> Shift(const RangeMap<uint64_t>& distances,
                                       uint64_t word);

  RangeMap<uint64_t> forward_;
  RangeMap<uint64_t> backward_;
  uint64_t lowest_ = UINT64_MAX;
  uint64_t highest_ = 0;
};

}  // namespace omprr

#endif  // OMPRR_REPLAYER_RUN_DIVERSION_H_
