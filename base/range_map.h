#ifndef OMPRR_BASE_RANGE_MAP_H_
#define OMPRR_BASE_RANGE_MAP_H_

#include <cstdint>
#include <map>
#include <utility>

namespace omprr {

// Values for address ranges that do not overlap. Entries stay where they are
// until they are erased.
template <typename T>
class RangeMap {
 public:
  struct Entry {
    uint64_t begin;
    uint64_t size;
    T value;

    uint64_t end() const { return begin + size; }
  };

  // Replaces any range that starts at `begin`.
  Entry& Insert(uint64_t begin, uint64_t size, T value) {
    return entries_
        .insert_or_assign(begin, Entry{begin, size, std::move(value)})
        .first->second;
  }

  void Erase(uint64_t begin) { entries_.erase(begin); }

  const Entry* Containing(uint64_t address) const {
    const Entry* entry = AtOrBefore(address);
    return entry != nullptr && address < entry->end() ? entry : nullptr;
  }

  Entry* Containing(uint64_t address) {
    return const_cast<Entry*>(std::as_const(*this).Containing(address));
  }

  // Also accepts the address one past the end, as C does for pointers.
  const Entry* ContainingOrEndingAt(uint64_t address) const {
    const Entry* entry = AtOrBefore(address);
    return entry != nullptr && address <= entry->end() ? entry : nullptr;
  }

  // The last range that shares a byte with the given one.
  const Entry* Overlapping(uint64_t begin, uint64_t size) const {
    const Entry* entry = size == 0 ? nullptr : AtOrBefore(begin + size - 1);
    return entry != nullptr && entry->end() > begin ? entry : nullptr;
  }

  bool empty() const { return entries_.empty(); }
  auto begin() const { return entries_.begin(); }
  auto end() const { return entries_.end(); }

 private:
  const Entry* AtOrBefore(uint64_t address) const {
    auto after = entries_.upper_bound(address);
    return after == entries_.begin() ? nullptr : &(--after)->second;
  }

  std::map<uint64_t, Entry> entries_;
};

}  // namespace omprr

#endif  // OMPRR_BASE_RANGE_MAP_H_
