#ifndef OMPRR_RECORDER_SNAPSHOT_ALLOCATION_TABLE_H_
#define OMPRR_RECORDER_SNAPSHOT_ALLOCATION_TABLE_H_

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "base/range_map.h"
#include "formats/capture/capture.pb.h"
#include "recorder/snapshot/extent_set.h"
#include "runtime/survey/address_filter.h"

namespace omprr {

// Memory that OpenMP did not allocate.
struct OutsideObject {
  Extent extent;
  // Absent for a GPU's own memory.
  std::optional<pb::Region::Place> place;
  // Empty if it is not known.
  std::string name;
  // Another thread may unmap it at any time.
  bool may_vanish = false;
  // Much of it may be no part of the object that was asked for.
  bool is_guess = false;
};

// The live allocations of one device, and the pointers attached in them. Not
// thread-safe.
class AllocationTable {
 public:
  struct Details {
    // As its map clause has it. Empty if that is not known.
    std::string name;
    // The host memory that it stands for.
    std::vector<Extent> host_ranges;
    // Element 0 of the variable, from the start of the allocation.
    int64_t origin = 0;
    // As in pb::Region::Clause. Null if it is not to be recorded, and empty for
    // omp_target_alloc.
    const char* map_type = nullptr;
    std::string file;
    uint32_t line = 0;
    // Rises with each allocation.
    uint64_t serial = 0;
    // How many uncaptured launches the process had finished when it was made.
    uint64_t uncaptured_launches = 0;
    // Something was copied there, or a kernel was seen to store an address.
    // Until then, an address in it is most likely left from an earlier use.
    bool may_hold_pointers = false;
    // Data was copied there, or a captured launch could reach it.
    bool may_be_written = false;
    // Allocated by someone else, and given to omp_target_associate_ptr.
    bool is_external = false;
    // A survey has found a word that AddressFilter::Widest passes.
    bool has_address_like_words = false;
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

  // It sets the serial number.
  void Allocated(uint64_t address, uint64_t size, Details details);
  void Freed(uint64_t address);
  // False if `to` is in no allocation. `by_construct` says that the runtime
  // made the copy for a directive, and not for a call like omp_target_memcpy.
  bool Copied(uint64_t to, uint64_t from, bool by_construct);
  void Associated(uint64_t address, uint64_t size, uint64_t host_address);
  void Disassociated(uint64_t host_address);
  void NoteAttachment(const Attachment& attachment);

  // Adds the part of it around `address`. Null if the runtime made it after
  // all.
  Allocation* Borrow(const OutsideObject& object, uint64_t address);
  // Their owners may free them without a word, so they last for one launch.
  void ForgetBorrowed();

  // Those whose slots lie in the host range. Some may no longer hold.
  std::vector<Attachment> AttachmentsIn(Extent host_range) const;

  // The allocation whose element 0 is at `address`, though it lies outside.
  const Allocation* WithOriginAt(uint64_t address) const;

  // For an address that is in no allocation: the nearest one within a megabyte,
  // or null. One that starts within a page above comes first, because that is
  // where the array behind a 1-based pointer lies.
  const Allocation* Near(uint64_t address) const;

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
  // The start of each borrowed allocation, and its serial number.
  std::vector<std::pair<uint64_t, uint64_t>> borrowed_;
  // The last_chunk_ids of the large ones that were borrowed before, by start
  // and size.
  absl::flat_hash_map<std::pair<uint64_t, uint64_t>, std::string>
      earlier_chunk_ids_;
  // Small allocations that were freed, and that the runtime keeps for later.
  absl::flat_hash_set<uint64_t> kept_by_runtime_;
  uint64_t next_serial_ = 0;
  AddressFilter filter_;
};

}  // namespace omprr

#endif  // OMPRR_RECORDER_SNAPSHOT_ALLOCATION_TABLE_H_
