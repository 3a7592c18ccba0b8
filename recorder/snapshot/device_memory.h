#ifndef OMPRR_RECORDER_SNAPSHOT_DEVICE_MEMORY_H_
#define OMPRR_RECORDER_SNAPSHOT_DEVICE_MEMORY_H_

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "base/range_map.h"
#include "recorder/intercept/construct.h"
#include "recorder/snapshot/address_filter.h"

namespace omprr {

// The live allocations of one device, and the pointers attached in them. Not
// thread-safe.
class DeviceMemory {
 public:
  struct Details {
    std::string name;
    // The host ranges that it stands for, as (address, size).
    std::vector<std::pair<uint64_t, uint64_t>> host_ranges;
    // Element 0 of the variable, from the start of the allocation.
    int64_t origin = 0;
    // Rises with each allocation.
    uint64_t serial = 0;
    bool written = false;
    // Allocated by someone else, and given to omp_target_associate_ptr.
    bool is_external = false;
    // The ids of the chunks that it held at the end of its last snapshot.
    std::string last_chunk_ids;
  };
  using Allocation = RangeMap<Details>::Entry;

  // A pointer that a construct asked the runtime to attach, in host addresses.
  struct Attachment {
    uint64_t slot;
    uint64_t value;
    uint64_t pointee;  // The first mapped byte.
  };

  // `host_address` is 0 for omp_target_alloc.
  void Allocated(uint64_t address, uint64_t size, uint64_t host_address);
  void Freed(uint64_t address);
  void Written(uint64_t address);
  void Associated(uint64_t address, uint64_t size, uint64_t host_address);
  void Disassociated(uint64_t host_address);
  void NoteAttachment(const MapEntry& entry);

  // Those whose slots lie in the host range. Some may no longer hold.
  std::vector<Attachment> AttachmentsIn(uint64_t host_address,
                                        uint64_t size) const;

  // The allocation whose element 0 is at `address`, though it lies outside.
  const Allocation* WithOriginAt(uint64_t address) const;

  RangeMap<Details>& allocations() { return allocations_; }
  uint64_t next_serial() const { return next_serial_; }

  // Passes every address that any allocation or origin has had.
  const AddressFilter& filter() const { return filter_; }

 private:
  Allocation& Insert(uint64_t address, uint64_t size, Details details);

  RangeMap<Details> allocations_;
  absl::flat_hash_map<uint64_t, uint64_t> outside_origins_;
  absl::flat_hash_map<uint64_t, uint64_t> associations_;
  std::map<uint64_t, Attachment> attachments_;
  uint64_t next_serial_ = 0;
  AddressFilter filter_;
};

}  // namespace omprr

#endif  // OMPRR_RECORDER_SNAPSHOT_DEVICE_MEMORY_H_
