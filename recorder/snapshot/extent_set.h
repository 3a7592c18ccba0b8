#ifndef OMPRR_RECORDER_SNAPSHOT_EXTENT_SET_H_
#define OMPRR_RECORDER_SNAPSHOT_EXTENT_SET_H_

#include <algorithm>
#include <cstdint>
#include <iterator>
#include <map>
#include <vector>

namespace omprr {

struct Extent {
  uint64_t begin;
  uint64_t size;

  uint64_t end() const { return begin + size; }
  bool operator==(const Extent&) const = default;
};

// A set of addresses. Extents that overlap or touch become one.
class ExtentSet {
 public:
  void Add(Extent extent) {
    if (extent.size == 0) return;
    uint64_t begin = extent.begin;
    uint64_t end = extent.end();
    auto at = ends_.upper_bound(begin);
    if (at != ends_.begin() && std::prev(at)->second >= begin) --at;
    if (at != ends_.end() && at->first <= begin && at->second >= end) return;
    for (; at != ends_.end() && at->first <= end; at = ends_.erase(at)) {
      begin = std::min(begin, at->first);
      end = std::max(end, at->second);
    }
    ends_.emplace_hint(at, begin, end);
  }

  // The parts of the set that lie in `bounds`, by increasing address.
  std::vector<Extent> Within(Extent bounds) const {
    std::vector<Extent> parts;
    auto at = ends_.upper_bound(bounds.begin);
    if (at != ends_.begin() && std::prev(at)->second > bounds.begin) --at;
    for (; at != ends_.end() && at->first < bounds.end(); ++at) {
      const uint64_t begin = std::max(at->first, bounds.begin);
      parts.push_back({begin, std::min(at->second, bounds.end()) - begin});
    }
    return parts;
  }

 private:
  // By where each extent begins.
  std::map<uint64_t, uint64_t> ends_;
};

}  // namespace omprr

#endif  // OMPRR_RECORDER_SNAPSHOT_EXTENT_SET_H_
