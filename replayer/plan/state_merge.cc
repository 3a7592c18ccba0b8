#include "replayer/plan/state_merge.h"

#include <algorithm>

#include "base/bytes.h"

namespace omprr {
namespace {

// A number or a pointer. Where there is no type, an aligned word.
struct Unit {
  uint64_t begin;
  uint64_t end;
  bool is_one_value;
};

uint8_t ByteAt(const PortableValue& value, uint64_t at) {
  return at < value.bytes.size() ? value.bytes[at] : 0;
}

Unit UnitAt(uint64_t at, const Type* type, bool is_pointer, uint64_t size) {
  const Field field = type == nullptr ? Field() : FieldAt(*type, at);
  if (field.type != nullptr && !is_pointer) {
    return {static_cast<uint64_t>(field.offset),
            std::clamp(field.offset + field.type->size, at + 1, size), true};
  }
  // A bit-field or a union.
  if (type != nullptr && !is_pointer) return {at, at + 1, false};
  const uint64_t word = RoundDown(at, kWordSize);
  return {word, std::min(word + kWordSize, size), is_pointer};
}

bool WasCopiedTo(const pb::Region& region, const Unit& unit) {
  const auto extent = std::ranges::partition_point(
      region.copied_to(), [&](const pb::Region::Extent& e) {
        return e.offset() + e.size() <= unit.begin;
      });
  return extent != region.copied_to().end() && extent->offset() < unit.end;
}

void Append(const Unit& unit, bool may_join,
            std::vector<pb::Region::Extent>& extents) {
  if (!may_join || extents.empty() ||
      extents.back().offset() + extents.back().size() != unit.begin) {
    extents.emplace_back().set_offset(unit.begin);
  }
  extents.back().set_size(unit.end - extents.back().offset());
}

}  // namespace

MergedState MergeState(const PortableValue& old_initial,
                       const PortableValue& new_initial,
                       const PortableValue& recorded, const pb::Region& region,
                       const Type* type) {
  const uint64_t size = region.contents().size();
  const uint64_t last = std::min(
      size, std::max(old_initial.bytes.size(), new_initial.bytes.size()));
  MergedState merged;
  for (uint64_t at = 0; at < last; ++at) {
    const uint64_t word = RoundDown(at, kWordSize);
    const bool is_pointer = new_initial.pointers.contains(word) ||
                            old_initial.pointers.contains(word);
    if (!is_pointer && ByteAt(old_initial, at) == ByteAt(new_initial, at))
      continue;
    const Unit unit = UnitAt(at, type, is_pointer, size);
    at = unit.end - 1;

    bool is_edited = false;
    bool is_written = false;
    // An edited byte that holds its old bits may be another member's.
    bool keeps_old_bits = false;
    for (uint64_t i = unit.begin; i < unit.end; ++i) {
      const uint8_t edit = ByteAt(old_initial, i) ^ ByteAt(new_initial, i);
      const uint8_t write = ByteAt(old_initial, i) ^ ByteAt(recorded, i);
      is_edited |= edit != 0;
      is_written |= write != 0;
      keeps_old_bits |= !unit.is_one_value && (edit & ~write) != 0;
    }
    const bool is_copied = WasCopiedTo(region, unit);
    if (!is_edited) {
      // The image's own pointer is right even where its target has no name.
      if (!is_written) Append(unit, false, merged.from_image);
    } else if (!is_written && !is_copied) {
      Append(unit, !is_pointer, merged.from_image);
      merged.uses_new_value = true;
    } else if (is_written && is_copied && !keeps_old_bits) {
      merged.was_overwritten = true;
    } else {
      // The host copied the old value, perhaps from its own initialiser. Or a
      // kernel wrote another, perhaps computed from the old one.
      Append(unit, !is_pointer, merged.ambiguous);
    }
  }
  return merged;
}

}  // namespace omprr
