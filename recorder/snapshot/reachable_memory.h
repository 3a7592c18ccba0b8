#ifndef OMPRR_RECORDER_SNAPSHOT_REACHABLE_MEMORY_H_
#define OMPRR_RECORDER_SNAPSHOT_REACHABLE_MEMORY_H_

#include <cstdint>
#include <deque>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "absl/functional/function_ref.h"
#include "recorder/snapshot/address_space.h"
#include "recorder/snapshot/caveats.h"
#include "recorder/snapshot/foreign_pointers.h"
#include "recorder/snapshot/region_reader.h"

namespace omprr {

// Finds the memory that one launch can reach: its parameters, its image's
// variables, and whatever any word in those points at. It fills in all of the
// launch's Inputs but the regions' contents and the images' modules.
//
// Its user reads the memory, so that one pass can both store a chunk and look
// for pointers in it.
class ReachableMemory {
 public:
  using Imports = google::protobuf::RepeatedPtrField<pb::Import>;

  // What a region has beyond its record.
  struct Region {
    RegionMemory memory;
    std::vector<Extent> host_ranges;
    // Null for a global. It lasts until the launch's variables are unmapped.
    AllocationTable::Details* allocation = nullptr;
    // Neither a map clause nor a parameter names it, so its name describes it.
    bool is_anonymous = false;
    // It is a guess, or only a guess leads to it.
    bool is_speculative = false;
  };

  // Follows the pointers in one region. Give it the chunks in order.
  class Scan {
   public:
    Scan(ReachableMemory& reach, uint32_t index);

    uint32_t index() const { return index_; }
    bool HasAttachmentIn(uint64_t chunk) const {
      const auto next = attachments_.lower_bound(chunk * kChunkSize);
      return next != attachments_.end() && next->first / kChunkSize == chunk;
    }
    absl::Status FollowAttachments(uint64_t offset, std::string_view chunk);
    // Call it after FollowAttachments. It may be left out for a chunk that is
    // known to be plain. False if this one is: no word of it may be an address.
    bool FollowWords(uint64_t offset, std::string_view chunk);

   private:
    // A pointer that the runtime wrote, and where its target's memory starts.
    struct Attachment {
      uint64_t value;
      uint64_t pointee;
    };

    ReachableMemory& reach_;
    uint32_t index_;
    pb::Region& record_;
    bool may_hold_pointers_;
    // By the slot's offset in the region.
    std::map<uint64_t, Attachment> attachments_;
  };

  ReachableMemory(const SnapshotSource& source, AddressSpace& space,
                  pb::Inputs& inputs, Caveats& caveats);

  // Calls `read` for each region, also for those that `read` itself finds.
  absl::Status Explore(absl::FunctionRef<absl::Status(Scan&)> read);

  // In the order of the inputs' regions.
  const std::deque<Region>& regions() const { return regions_; }
  std::optional<uint32_t> RegionAtOrEndingAt(uint64_t address) const;
  // From an index into the source's images to one into the inputs'.
  const std::map<int, int>& images() const { return images_; }

  // False if `word` is in none of the imports of those images. Each is listed
  // once for a launch.
  bool AddImport(uint64_t word, Imports& list);

  // After the kernel, for a word that it stored in a region. True if that leads
  // to an object which it allocated, and which is now the last region.
  bool AddNewObject(uint64_t word, uint32_t holder);

 private:
  // What holds a pointer: a region, a parameter or, for --all-memory, neither.
  struct Holder {
    std::optional<uint32_t> region;
    const LaunchParameter* parameter = nullptr;
  };

  void AddParameter(const LaunchParameter& parameter);
  void AddImage(int image);
  uint32_t AddAllocation(uint64_t address, Holder holder,
                         const OutsideObject& outside = {});
  // These two are for a word that lies in no allocation and no image.
  bool AddOutsideObject(uint64_t word, Holder holder);
  bool AddHostCode(uint64_t word, Holder holder);
  bool MayReachHost(uint64_t word, Holder holder) const;
  uint32_t AddRegion(pb::Region::Kind kind, Region region);
  // Adds what `word` points at. False if that is no part of the device.
  bool Follow(uint64_t word, Holder holder);
  std::optional<pb::Target> TargetOf(uint64_t value, uint64_t pointee,
                                     Holder holder);
  void NoteWhatKernelMayWrite();

  const SnapshotSource& source_;
  AddressSpace& space_;
  pb::Inputs& inputs_;
  Caveats& caveats_;
  ForeignPointers foreign_;
  std::deque<Region> regions_;
  RangeMap<uint32_t> by_address_;
  std::map<int, int> images_;
  absl::flat_hash_set<uint64_t> imports_;
  std::map<uint64_t, uint64_t> redirections_;
  uint64_t speculative_bytes_ = 0;
  bool adding_unreachable_ = false;
};

}  // namespace omprr

#endif  // OMPRR_RECORDER_SNAPSHOT_REACHABLE_MEMORY_H_
