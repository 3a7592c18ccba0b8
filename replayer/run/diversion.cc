#include "replayer/run/diversion.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "base/bytes.h"

namespace omprr {
namespace {

// Short of the top, where the words would look like small negative numbers.
constexpr uint64_t kEndOfTraps = 0xffff'f000'0000'0000;
// On each side of a mapping. It also keeps a pointer's alignment.
constexpr uint64_t kSlack = uint64_t{1} << 28;

}  // namespace

Diversion::Diversion(const pb::Inputs& inputs) {
  std::vector<std::pair<uint64_t, uint64_t>> mappings;
  for (const pb::ForeignPointer& pointer : inputs.foreign_pointers())
    mappings.emplace_back(pointer.mapping_begin(), pointer.mapping_end());
  std::ranges::sort(mappings);
  uint64_t next = kFirstTrap;
  for (size_t i = 0; i < mappings.size();) {
    auto [begin, end] = mappings[i];
    // A GPU's heap is known only roughly, and overlaps other mappings.
    for (++i; i < mappings.size() && mappings[i].first <= end; ++i)
      end = std::max(end, mappings[i].second);
    if (end < begin || end - begin >= kEndOfTraps - std::min(next, kEndOfTraps))
      continue;
    const uint64_t room = RoundUp(end - begin, kSlack) + 3 * kSlack;
    const uint64_t distance = next + kSlack - RoundDown(begin, kSlack);
    forward_.Insert(begin, end - begin, distance);
    backward_.Insert(next, room, -distance);
    next += room;
    lowest_ = std::min(lowest_, begin);
    highest_ = end;
  }
}

std::optional<uint64_t> Diversion::Shift(const RangeMap<uint64_t>& distances,
                                         uint64_t word) {
  const auto* range = distances.ContainingOrEndingAt(word);
  return range == nullptr ? std::nullopt : std::optional(word + range->value);
}

}  // namespace omprr
