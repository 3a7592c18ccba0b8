#ifndef OMPRR_REPLAYER_EXPLAIN_CAUSES_FEWEST_H_
#define OMPRR_REPLAYER_EXPLAIN_CAUSES_FEWEST_H_

#include <vector>

#include "absl/functional/function_ref.h"

namespace omprr {

struct Fewest {
  std::vector<int> items;
  // False if the tests ran out first, so that some items may not be needed.
  bool is_minimal = true;
};

// Finds items below `count` that are enough, and of which none can be left out.
// All of them together are enough, and none is not.
Fewest FindFewest(int count, int most_tests,
                  absl::FunctionRef<bool(const std::vector<int>&)> are_enough);

}  // namespace omprr

#endif  // OMPRR_REPLAYER_EXPLAIN_CAUSES_FEWEST_H_
