#include "replayer/explain/rig.h"

#include <utility>
#include <vector>

namespace omprr {
namespace {

std::vector<std::pair<std::string_view, uint64_t>> Fingerprints(
    const pb::Run& run) {
  std::vector<std::pair<std::string_view, uint64_t>> fingerprints;
  for (const pb::Difference& difference : run.differences()) {
    if (difference.has_fingerprint())
      fingerprints.emplace_back(difference.variable(),
                                difference.fingerprint());
  }
  return fingerprints;
}

}  // namespace

bool SameValues(const Attempt& a, const Attempt& b) {
  return a.is_clean() && b.is_clean() &&
         Fingerprints(*a.run) == Fingerprints(*b.run);
}

}  // namespace omprr
