#ifndef OMPRR_RECORDER_SNAPSHOT_HOST_MAPPINGS_H_
#define OMPRR_RECORDER_SNAPSHOT_HOST_MAPPINGS_H_

// What Linux knows about this process's addresses.

#include <cstdint>
#include <span>

#include "absl/status/status.h"
#include "base/range_map.h"

namespace omprr {

struct HostMapping {
  bool is_writable = false;
  // It is private, and has no file behind it.
  bool is_anonymous = false;
};
using HostMappings = RangeMap<HostMapping>;

// Those that can be read. Empty if Linux does not say.
HostMappings ReadHostMappings();

// Those that cannot. A GPU's driver keeps its addresses from the host this way.
HostMappings ReadReservations();

// It cannot fault. What is no longer mapped reads as zeros.
absl::Status ReadHostMemory(uint64_t address, std::span<char> bytes);

// A quick test for one address. False may also mean that it cannot tell.
bool IsUnmapped(uint64_t address);

}  // namespace omprr

#endif  // OMPRR_RECORDER_SNAPSHOT_HOST_MAPPINGS_H_
