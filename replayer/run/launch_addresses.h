#ifndef OMPRR_REPLAYER_RUN_LAUNCH_ADDRESSES_H_
#define OMPRR_REPLAYER_RUN_LAUNCH_ADDRESSES_H_

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "absl/status/statusor.h"
#include "replayer/run/address_map.h"
#include "replayer/run/diversion.h"
#include "replayer/run/loaded_code.h"
#include "replayer/run/placement.h"
#include "replayer/run/run.pb.h"

namespace omprr {

// Where everything that a launch had lies in this run.
class LaunchAddresses {
 public:
  // Allocates its memory. `images` are plan.images, loaded.
  static absl::StatusOr<LaunchAddresses> Create(
      const pb::Plan& plan, const pb::Request& request,
      std::span<LoadedCode* const> images, Device& device, bool is_cpu,
      Placement::Shelf shelf);

  // 0 for a global that the image lacks, for what the request leaves out, and
  // for a new object until it is bound.
  uint64_t Of(int region) const { return regions_[region]; }
  uint64_t Of(const pb::Target& target) const {
    return regions_[target.region()] + target.offset();
  }
  // Says where this run's kernel has allocated a new object.
  void Bind(int region, uint64_t address);
  uint64_t moved_allocations() const { return moved_allocations_; }

  const AddressMap& map() const { return map_; }
  const Diversion& diversion() const { return diversion_; }
  // Whether a recorded address lay in an image that another build or target
  // replaces.
  bool IsInReplacedImage(uint64_t recorded) const {
    return replaced_images_.Containing(recorded) != nullptr;
  }

  Placement& memory() { return *memory_; }
  // The region of each of memory()'s ranges.
  int RegionOfRange(size_t range) const { return allocations_[range]; }

 private:
  LaunchAddresses(const pb::Plan& plan, std::span<LoadedCode* const> images)
      : plan_(plan),
        images_(images),
        diversion_(plan.inputs()),
        regions_(plan.inputs().regions_size()) {}

  absl::Status PlaceAllocations(const pb::Request& request, Device& device,
                                Placement::Shelf shelf);
  absl::Status MapImage(uint32_t image);
  void MapImport(const pb::Import& import);
  absl::Status MapIndirectFunctions(bool is_cpu);
  void MapKnownPointers(const pb::Request& request);

  const pb::Plan& plan_;
  std::span<LoadedCode* const> images_;
  Diversion diversion_;
  std::vector<uint64_t> regions_;
  std::vector<int> allocations_;
  std::optional<Placement> memory_;
  uint64_t moved_allocations_ = 0;
  AddressMap map_;
  RangeMap<bool> replaced_images_;
};

}  // namespace omprr

#endif  // OMPRR_REPLAYER_RUN_LAUNCH_ADDRESSES_H_
