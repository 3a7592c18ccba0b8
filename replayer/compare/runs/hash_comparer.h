#ifndef OMPRR_REPLAYER_COMPARE_RUNS_HASH_COMPARER_H_
#define OMPRR_REPLAYER_COMPARE_RUNS_HASH_COMPARER_H_

#include <array>
#include <cstdint>
#include <set>

#include "replayer/compare/runs/hashed_run.h"
#include "replayer/verdict/evidence.h"

namespace omprr {

// Compares pairs of hashed launches. Give them in order: a difference that one
// launch was allowed is not held against those that merely pass it on.
class HashComparer {
 public:
  // Sets the dossier's differences, and adds the cause if some are not allowed.
  void Compare(const HashedLaunch& a, const HashedLaunch& b,
               const Allowances& allowances, Dossier& dossier);

  // For a launch that has passed, or that the policy skips.
  void Accept(const HashedLaunch& a, const HashedLaunch& b);

 private:
  std::vector<pb::Difference> Differences(const HashedLaunch::Values& a,
                                          const HashedLaunch::Values& b,
                                          const Allowances& allowances) const;

  // Both sides' hashes and targets.
  std::set<std::array<uint64_t, 4>> accepted_;
};

}  // namespace omprr

#endif  // OMPRR_REPLAYER_COMPARE_RUNS_HASH_COMPARER_H_
