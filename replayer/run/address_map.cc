#include "replayer/run/address_map.h"

#include <algorithm>

namespace omprr {

std::optional<AddressMap::Translation> AddressMap::Direction::InRange(
    uint64_t address) const {
  const auto* range = ranges.ContainingOrEndingAt(address);
  if (range == nullptr) return std::nullopt;
  return Translation{range->value.address + (address - range->begin),
                     range->value.region};
}

// Hitting one exact value by chance is far less likely than hitting a range.
std::optional<AddressMap::Translation> AddressMap::Direction::Find(
    uint64_t address) const {
  const auto value = values.find(address);
  return value == values.end() ? InRange(address) : value->second;
}

void AddressMap::AddRange(uint64_t recorded, uint64_t size, uint64_t replayed,
                          int region) {
  forward_.ranges.Insert(recorded, size, {replayed, region});
  backward_.ranges.Insert(replayed, size, {recorded, region});
  lowest_ = std::min(lowest_, recorded);
  highest_ = std::max(highest_, recorded + size);
}

void AddressMap::AddValue(uint64_t recorded, uint64_t replayed, int region) {
  forward_.values.try_emplace(recorded, Translation{replayed, region});
  backward_.values.try_emplace(replayed, Translation{recorded, region});
  lowest_ = std::min(lowest_, recorded);
  highest_ = std::max(highest_, recorded);
}

uint64_t AddressMap::Backward(uint64_t replayed) const {
  const std::optional<Translation> found = backward_.Find(replayed);
  return found.has_value() ? found->address : replayed;
}

bool AddressMap::Match(uint64_t recorded, uint64_t replayed) const {
  // One recorded address can be the end of one variable and the start of the
  // next, so ask from the side where they lie apart as well.
  const auto is = [](const std::optional<Translation>& found, uint64_t word) {
    return found.has_value() && found->address == word;
  };
  return recorded == replayed || is(Forward(recorded), replayed) ||
         is(backward_.Find(replayed), recorded) ||
         is(backward_.InRange(replayed), recorded);
}

}  // namespace omprr
