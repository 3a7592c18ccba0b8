#include "replayer/explain/causes/fewest.h"

#include <deque>
#include <numeric>
#include <utility>

namespace omprr {

Fewest FindFewest(int count, int most_tests,
                  absl::FunctionRef<bool(const std::vector<int>&)> are_enough) {
  Fewest fewest = {std::vector<int>(count)};
  std::iota(fewest.items.begin(), fewest.items.end(), 0);
  // Each range holds at least one item that is needed.
  for (std::deque<std::pair<int, int>> ranges = {{0, count}}; !ranges.empty();
       ranges.pop_front()) {
    const auto [begin, end] = ranges.front();
    if (end - begin <= 1) continue;
    const int middle = (begin + end) / 2;
    bool is_needed = false;
    for (const std::pair<int, int> half :
         {std::pair(begin, middle), std::pair(middle, end)}) {
      std::vector<int> rest = fewest.items;
      std::erase_if(rest, [&](int item) {
        return half.first <= item && item < half.second;
      });
      if (!is_needed && most_tests-- <= 0) return {fewest.items, false};
      if (!is_needed && are_enough(rest)) {
        fewest.items = std::move(rest);
        is_needed = true;
      } else {
        ranges.push_back(half);
      }
    }
  }
  return fewest;
}

}  // namespace omprr
