#ifndef OMPRR_REPLAYER_RUN_PLACEMENT_H_
#define OMPRR_REPLAYER_RUN_PLACEMENT_H_

#include <cstdint>
#include <memory>
#include <optional>
#include <set>
#include <span>
#include <vector>

#include "absl/status/statusor.h"
#include "base/range_map.h"
#include "runtime/device.h"

namespace omprr {

// Device memory for a launch's allocations: at their recorded addresses where
// the device grants them, and elsewhere at the same offset within a page.
class Placement {
 public:
  struct Range {
    uint64_t address;
    uint64_t size;
  };

  // The ranges do not overlap. With `relocate`, each of them moves.
  static absl::StatusOr<Placement> Create(Device& device,
                                          std::span<const Range> recorded,
                                          bool relocate);

  // Where recorded[index] is now.
  uint64_t address(size_t index) const { return addresses_[index]; }

  // Memory comes in pages, so there are gaps around the ranges. A kernel that
  // writes there has written something that the capture does not hold.
  absl::Status FillGaps(char filler);
  absl::StatusOr<std::optional<uint64_t>> FindWriteInGaps(char filler);

 private:
  // Ranges that share pages, or granules, by increasing address.
  struct Cluster {
    Range pages;
    std::vector<size_t> members;
  };

  Placement(Device& device, std::span<const Range> recorded);

  std::vector<Cluster> Group(const std::vector<size_t>& members,
                             uint64_t unit) const;
  absl::Status Move(const Cluster& cluster);
  void Adopt(const Cluster& cluster, std::unique_ptr<Buffer> buffer);

  Device* device_;
  std::vector<Range> recorded_;
  RangeMap<bool> recorded_map_;
  std::vector<uint64_t> addresses_;
  std::set<uint64_t> distances_;
  std::vector<Range> gaps_;
  std::vector<std::unique_ptr<Buffer>> buffers_;
};

}  // namespace omprr

#endif  // OMPRR_REPLAYER_RUN_PLACEMENT_H_
