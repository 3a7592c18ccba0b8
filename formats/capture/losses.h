#ifndef OMPRR_FORMATS_CAPTURE_LOSSES_H_
#define OMPRR_FORMATS_CAPTURE_LOSSES_H_

#include <cstdint>
#include <set>
#include <string>
#include <vector>

#include "absl/status/status.h"

namespace omprr {

// The damage found in one file, and the launches that it has cost. It keeps the
// first thousand places, and counts none twice.
class Losses {
 public:
  void AddDamage(const absl::Status& damage);
  void AddLaunch(uint64_t index) { launches_.insert(index); }
  bool HasLaunch(uint64_t index) const { return launches_.contains(index); }

  const std::vector<std::string>& damage() const { return damage_; }

  // "launches 3, 7-9 are lost", or "".
  std::string DescribeLaunches() const;

  // The first damage, and how much more there is. OK if there is none.
  absl::Status Summary() const;

 private:
  std::vector<std::string> damage_;
  std::set<std::string> known_damage_;
  std::set<uint64_t> launches_;
};

}  // namespace omprr

#endif  // OMPRR_FORMATS_CAPTURE_LOSSES_H_
