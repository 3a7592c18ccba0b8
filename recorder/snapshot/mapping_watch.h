#ifndef OMPRR_RECORDER_SNAPSHOT_MAPPING_WATCH_H_
#define OMPRR_RECORDER_SNAPSHOT_MAPPING_WATCH_H_

#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "recorder/snapshot/source.h"

namespace omprr {

// For `record --sanitize`: follows the copies between the host and one device,
// to tell when either has a value that the other lacks. Not thread-safe.
class MappingWatch {
 public:
  // `address` is where the host's first byte lies in the allocation.
  void Mapped(uint64_t allocation, uint64_t address, Extent host);
  // A variable that both sides have, with the value that both start with.
  void AddGlobal(uint64_t host_address, std::string initial);
  // Each takes the number of uncaptured launches so far. Any of those may have
  // read anything.
  void Freed(uint64_t allocation, uint64_t uncaptured_launches);
  void Ended(uint64_t uncaptured_launches);

  // Call it before a copy in either direction, and Settle once that is done.
  void Copied(uint64_t to, uint64_t from, uint64_t size);
  void Settle();

  // Adds the host's newer values to the regions of a launch that is about to
  // run. A failure to read either side adds nothing.
  void AddStaleValues(const SnapshotSource& source, pb::Inputs& inputs);
  void Launched(uint64_t index, const pb::Inputs& inputs,
                const pb::Outputs& outputs, uint64_t uncaptured_launches);

  // Those that have come to light since the last call.
  std::vector<pb::DroppedWrite> TakeDroppedWrites() {
    return std::exchange(dropped_, {});
  }

 private:
  struct Mapping {
    Extent host;
    // 0 for a global until a launch has located it.
    uint64_t address = 0;
    // Where its region starts.
    uint64_t region = 0;
    // What the last copies carried, and which offsets there have been any to.
    std::string copied;
    ExtentSet known;
    bool came_from_host = false;
    // The last launch that could reach it, if any launch has changed it.
    std::optional<pb::DroppedWrite> last_write;
    uint64_t uncaptured_launches = 0;
    // Offsets, since the last change.
    ExtentSet copied_back;
  };

  Mapping* AtHost(uint64_t host_address, uint64_t device_address);
  Mapping* AtDevice(uint64_t address);
  static void ReadHost(Mapping& mapping, Extent offsets);
  static void AddStaleValues(const Mapping& mapping, const MemoryAccess& memory,
                             pb::Region& region);
  void NoteDropped(Mapping& mapping, uint64_t uncaptured_launches);

  RangeMap<Mapping> by_host_;
  // To the host's address.
  RangeMap<uint64_t> by_device_;
  // Of the host's memory, to which copies are under way.
  std::vector<Extent> arriving_;
  std::vector<pb::DroppedWrite> dropped_;
};

}  // namespace omprr

#endif  // OMPRR_RECORDER_SNAPSHOT_MAPPING_WATCH_H_
