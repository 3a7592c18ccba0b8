#include "replayer/run/placement.h"

#include <algorithm>
#include <numeric>
#include <string>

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
                                            bool relocate) {
  Placement placement(device, recorded);
  std::vector<size_t> moving(recorded.size());
  std::iota(moving.begin(), moving.end(), 0);
  std::sort(moving.begin(), moving.end(), [&](size_t a, size_t b) {
    return recorded[a].address < recorded[b].address;
  });
  if (!relocate) {
    for (const Cluster& cluster :
         placement.Group(std::exchange(moving, {}), device.granule())) {
      absl::StatusOr<std::unique_ptr<Buffer>> buffer =
          device.AllocateAt(cluster.pages.address, cluster.pages.size);
      if (buffer.ok()) {
        placement.Adopt(cluster, *std::move(buffer));
      } else if (absl::IsUnavailable(buffer.status())) {
        moving.insert(moving.end(), cluster.members.begin(),
                      cluster.members.end());
      } else {
        return buffer.status();
      }
    }
  }
  if (moving.size() > kMostMovedSeparately) {
    for (const Cluster& cluster : placement.Group(moving, kPageSize)) {
      RETURN_IF_ERROR(placement.Move(cluster));
    }
  } else {
    for (const size_t index : moving) {
      RETURN_IF_ERROR(placement.Move(placement.Group({index}, kPageSize)[0]));
    }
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
    gaps_.push_back({buffer->address(), cluster.pages.size});
    buffers_.push_back(std::move(buffer));
  }
}

void Placement::Adopt(const Cluster& cluster, std::unique_ptr<Buffer> buffer) {
  uint64_t covered = buffer->address();
  const auto add_gap_until = [&](uint64_t end) {
    if (end > covered) gaps_.push_back({covered, end - covered});
  };
  for (const size_t index : cluster.members) {
    addresses_[index] =
        buffer->address() + (recorded_[index].address - cluster.pages.address);
    add_gap_until(addresses_[index]);
    covered = addresses_[index] + recorded_[index].size;
  }
  add_gap_until(buffer->address() + cluster.pages.size);
  buffers_.push_back(std::move(buffer));
}

absl::Status Placement::FillGaps(char filler) {
  std::string bytes;
  for (const Range& gap : gaps_) {
    bytes.assign(gap.size, filler);
    RETURN_IF_ERROR(device_->Write(gap.address, bytes));
  }
  return absl::OkStatus();
}

absl::StatusOr<std::optional<uint64_t>> Placement::FindWriteInGaps(
    char filler) {
  std::string bytes;
  for (const Range& gap : gaps_) {
    bytes.resize(gap.size);
    RETURN_IF_ERROR(device_->Read(gap.address, bytes));
    const size_t changed = bytes.find_first_not_of(filler);
    if (changed != std::string::npos) return gap.address + changed;
  }
  return std::nullopt;
}

}  // namespace omprr
