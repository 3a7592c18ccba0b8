#ifndef OMPRR_RECORDER_SNAPSHOT_PORTABLE_POINTERS_H_
#define OMPRR_RECORDER_SNAPSHOT_PORTABLE_POINTERS_H_

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "recorder/snapshot/address_space.h"
#include "recorder/snapshot/reachable_memory.h"

namespace omprr {

// A pointer, in terms that are the same on every device and in every build.
// Files of different releases are compared, so neither value may ever change.
struct PortablePointer {
  // What takes its place in VariableHash.hash: its offset from its variable's
  // element 0, or one constant if it points at code or at the host.
  uint64_t stand_in;
  // For VariableHash.targets: a hash of the name of what it leads to, plus the
  // offset there.
  uint64_t target;
  // It leads to the host's memory.
  bool is_foreign = false;
};

class PortablePointers {
 public:
  // `reach` has been explored into `inputs`.
  PortablePointers(const SnapshotSource& source, AddressSpace& space,
                   const ReachableMemory& reach, const pb::Inputs& inputs);

  // Absent if the word counts as a number.
  std::optional<PortablePointer> Of(uint64_t word);
  // For a pointer that the runtime attached.
  PortablePointer Of(const pb::Target& target) const;

 private:
  uint64_t InRegion(uint32_t region, uint64_t address) const;
  uint64_t InImage(const ImageState& image, uint64_t address) const;
  uint64_t InImport(const RangeMap<std::string>::Entry& import,
                    uint64_t address) const;
  std::optional<PortablePointer> OutsideRegions(uint64_t word);

  const SnapshotSource& source_;
  AddressSpace& space_;
  const ReachableMemory& reach_;
  const pb::Inputs& inputs_;
  // By region.
  std::vector<uint64_t> names_;
  // Arrays of objects repeat a few addresses of code many times.
  absl::flat_hash_map<uint64_t, PortablePointer> in_code_;
};

}  // namespace omprr

#endif  // OMPRR_RECORDER_SNAPSHOT_PORTABLE_POINTERS_H_
