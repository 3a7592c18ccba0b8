#include "replayer/run/placement.h"

#include <algorithm>
#include <numeric>

#include "base/bytes.h"
#include "base/status_macros.h"

namespace omprr {
namespace {

// Beyond this many, ranges that share a page move together, because a process
// can have only so many mappings.
constexpr size_t kMostMovedSeparately = 4096;

}  // namespace

Placement::Placement(Device& device, std::span<const Range> recorded)
    : device_(&device),
      recorded_(recorded.begin(), recorded.end()),
      addresses_(recorded.size()) {
  for (const Range& range : recorded) {
    recorded_map_.Insert(range.address, range.size, true);
  }
}

absl::StatusOr<Placement> Placement::Create(Device& device,
                                            std::span<const Range> recorded,
                                            bool relocate, Shelf shelf) {
  Placement placement(device, recorded);
  std::vector<size_t> moving(recorded.size());
  std::iota(moving.begin(), moving.end(), 0);
  std::sort(moving.begin(), moving.end(), [&](size_t a, size_t b) {
    return recorded[a].address < recorded[b].address;
  });
  if (relocate) {
    shelf.clear();
  } else {
    ASSIGN_OR_RETURN(
        moving, placement.KeepInPlace(placement.Group(moving, device.granule()),
                                      std::move(shelf)));
  }
  // The end of one range may be the start of the next, and a pointer there
  // could mean either. So ranges that touch move together.
  const uint64_t unit = moving.size() > kMostMovedSeparately ? kPageSize : 1;
  for (const Cluster& cluster : placement.Group(moving, unit))
    RETURN_IF_ERROR(
        placement.Move(placement.Group(cluster.members, kPageSize)[0]));
  return placement;
}

absl::StatusOr<std::vector<size_t>> Placement::KeepInPlace(
    const std::vector<Cluster>& clusters, Shelf shelf) {
  for (const auto& [pages, members] : clusters) {
    if (in_place_.insert(shelf.extract({pages.address, pages.size})).inserted)
      used_.Insert(pages.address, pages.size, true);
  }
  shelf.clear();
  std::vector<size_t> moving;
  for (const Cluster& cluster : clusters) {
    const auto [address, size] = cluster.pages;
    if (!WasUsed(address)) {
      absl::StatusOr<std::unique_ptr<Buffer>> buffer =
          device_->AllocateAt(address, size);
      if (absl::IsUnavailable(buffer.status())) {
        moving.insert(moving.end(), cluster.members.begin(),
                      cluster.members.end());
        continue;
      }
      ASSIGN_OR_RETURN((in_place_[{address, size}]), std::move(buffer));
    }
    Arrange(cluster, address);
  }
  return moving;
}

absl::StatusOr<Placement> Placement::CreateTight(
    Device& device, std::span<const Range> recorded) {
  constexpr uint64_t kGpuAlignment = 256;
  Placement placement(device, recorded);
  for (size_t i = 0; i < recorded.size(); ++i) {
    ASSIGN_OR_RETURN(placement.buffers_.emplace_back(),
                     device.Allocate(recorded[i].size, kGpuAlignment));
    placement.addresses_[i] = placement.buffers_.back()->address();
  }
  return placement;
}

absl::StatusOr<Placement> Placement::CreateSpread(
    Device& device, std::span<const Range> recorded) {
  // Clear of the programs' and the simulators' own addresses.
  constexpr uint64_t kFirstAddress = 0x3000'0000'0000;
  constexpr uint64_t kStride = uint64_t{1} << 36;
  constexpr uint64_t kSlack = 64 << 10;
  // Each takes at least a granule.
  constexpr size_t kMostSpread = 256;
  Placement placement(device, recorded);
  for (size_t i = 0; i < recorded.size(); ++i) {
    const uint64_t size =
        RoundUp(recorded[i].size + 2 * kSlack + kPageSize, device.granule());
    absl::StatusOr<std::unique_ptr<Buffer>> buffer = absl::UnavailableError("");
    if (recorded.size() <= kMostSpread && size < kStride / 2)
      buffer = device.AllocateAt(kFirstAddress + i * kStride, size);
    if (absl::IsUnavailable(buffer.status())) {
      placement.buffers_.clear();
      return Create(device, recorded, /*relocate=*/true);
    }
    RETURN_IF_ERROR(buffer.status());
    placement.Adopt(
        {{RoundDown(recorded[i].address, kPageSize) - kSlack, size}, {i}},
        *std::move(buffer));
  }
  return placement;
}

std::vector<Placement::Cluster> Placement::Group(
    const std::vector<size_t>& members, uint64_t unit) const {
  std::vector<Cluster> clusters;
  for (const size_t index : members) {
    const Range& range = recorded_[index];
    const uint64_t begin = RoundDown(range.address, unit);
    if (clusters.empty() ||
        begin > clusters.back().pages.address + clusters.back().pages.size) {
      clusters.push_back({{begin, 0}});
    }
    Cluster& cluster = clusters.back();
    cluster.pages.size =
        RoundUp(range.address + range.size, unit) - cluster.pages.address;
    cluster.members.push_back(index);
  }
  return clusters;
}

absl::Status Placement::Move(const Cluster& cluster) {
  for (;;) {
    ASSIGN_OR_RETURN(std::unique_ptr<Buffer> buffer,
                     device_->Allocate(cluster.pages.size, kPageSize));
    if (!recorded_map_.Overlapping(buffer->address(), cluster.pages.size) &&
        distances_.insert(buffer->address() - cluster.pages.address).second) {
      Adopt(cluster, std::move(buffer));
      return absl::OkStatus();
    }
    // There an old pointer could not be told from a new one, or one variable's
    // from another's. Holding on to the buffer makes the device offer another.
    gaps_.Insert(buffer->address(), cluster.pages.size, cluster.members[0]);
    buffers_.push_back(std::move(buffer));
  }
}

void Placement::Adopt(const Cluster& cluster, std::unique_ptr<Buffer> buffer) {
  Arrange(cluster, buffer->address());
  buffers_.push_back(std::move(buffer));
}

void Placement::Arrange(const Cluster& cluster, uint64_t start) {
  uint64_t covered = start;
  const auto add_gap_until = [&](uint64_t end, size_t nearest) {
    if (end > covered) gaps_.Insert(covered, end - covered, nearest);
    covered = end;
  };
  std::optional<size_t> previous;
  for (const size_t index : cluster.members) {
    const uint64_t begin = addresses_[index] =
        start + (recorded_[index].address - cluster.pages.address);
    if (previous.has_value())
      add_gap_until(
          std::min(begin, RoundUp(covered + (begin - covered) / 2, kWordSize)),
          *previous);
    add_gap_until(begin, index);
    covered = begin + recorded_[index].size;
    previous = index;
  }
  add_gap_until(start + cluster.pages.size, cluster.members.back());
}

absl::Status Placement::FillGaps(Transfers& transfers,
                                 const Filler& filler) const {
  for (const auto& [address, gap] : gaps_)
    RETURN_IF_ERROR(transfers.Fill({address, gap.size}, filler(gap.value)));
  return absl::OkStatus();
}

absl::StatusOr<std::optional<uint64_t>> Placement::FindWriteInGaps(
    Transfers& transfers, const Filler& filler) const {
  for (const auto& [address, gap] : gaps_) {
    ASSIGN_OR_RETURN(
        const std::optional<uint64_t> found,
        transfers.FindOther({address, gap.size}, filler(gap.value)));
    if (found.has_value()) return found;
  }
  return std::nullopt;
}

}  // namespace omprr
