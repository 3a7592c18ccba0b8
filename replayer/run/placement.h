#ifndef OMPRR_REPLAYER_RUN_PLACEMENT_H_
#define OMPRR_REPLAYER_RUN_PLACEMENT_H_

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <span>
#include <vector>

#include "absl/status/statusor.h"
#include "base/range_map.h"
#include "replayer/run/transfers.h"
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

  // The byte for the gaps next to a range, given its index.
  using Filler = std::function<char(size_t)>;

  // Buffers at recorded addresses, by address and size.
  using Shelf =
      std::map<std::pair<uint64_t, uint64_t>, std::unique_ptr<Buffer>>;

  // The ranges do not overlap. With `relocate`, each of them moves. Those that
  // touch still do afterwards. It takes what fits from `shelf`, and frees the
  // rest, so that nothing of another launch stays in the kernel's reach.
  static absl::StatusOr<Placement> Create(Device& device,
                                          std::span<const Range> recorded,
                                          bool relocate, Shelf shelf = {});

  // Each in a buffer of exactly its size, as a program's own allocations are.
  // A GPU may then fault on an access that a gap would have let pass.
  static absl::StatusOr<Placement> CreateTight(Device& device,
                                               std::span<const Range> recorded);

  // Each far from all the others, if the device grants that.
  static absl::StatusOr<Placement> CreateSpread(
      Device& device, std::span<const Range> recorded);

  // Where recorded[index] is now.
  uint64_t address(size_t index) const { return addresses_[index]; }

  // Whether the memory there came from the shelf.
  bool WasUsed(uint64_t address) const {
    return used_.Containing(address) != nullptr;
  }
  // For the next run. This one is over.
  Shelf Shelve() { return std::move(in_place_); }

  // Memory comes in pages, so there are gaps around the ranges. A kernel that
  // writes there has written something that the capture does not hold.
  absl::Status FillGaps(Transfers& transfers, const Filler& filler) const;
  absl::StatusOr<std::optional<uint64_t>> FindWriteInGaps(
      Transfers& transfers, const Filler& filler) const;
  const RangeMap<size_t>& gaps() const { return gaps_; }
  bool IsInGap(uint64_t address) const {
    return gaps_.Containing(address) != nullptr;
  }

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
  // Returns the ranges that must move.
  absl::StatusOr<std::vector<size_t>> KeepInPlace(
      const std::vector<Cluster>& clusters, Shelf shelf);
  void Arrange(const Cluster& cluster, uint64_t start);
  void Adopt(const Cluster& cluster, std::unique_ptr<Buffer> buffer);

  Device* device_;
  std::vector<Range> recorded_;
  RangeMap<bool> recorded_map_;
  std::vector<uint64_t> addresses_;
  std::set<uint64_t> distances_;
  // Each with the index of the nearest range.
  RangeMap<size_t> gaps_;
  std::vector<std::unique_ptr<Buffer>> buffers_;
  Shelf in_place_;
  RangeMap<bool> used_;
};

}  // namespace omprr

#endif  // OMPRR_REPLAYER_RUN_PLACEMENT_H_
