#ifndef OMPRR_RECORDER_SNAPSHOT_ADDRESS_SPACE_H_
#define OMPRR_RECORDER_SNAPSHOT_ADDRESS_SPACE_H_

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "base/bytes.h"
#include "recorder/snapshot/source.h"
#include "runtime/survey/address_filter.h"

namespace omprr {

// Says what a word points at: the device, the host or nothing.
class AddressSpace {
 public:
  explicit AddressSpace(const SnapshotSource& source);

  // For use after the kernel, which may have made the process map more memory.
  void ForgetHostMappings();

  // Each gives an index into the source's images.
  std::optional<int> ImageAt(uint64_t word) const;
  std::optional<int> ImageOfIndirectFunction(uint64_t word) const;

  bool IsDeviceAddress(uint64_t word) const;

  // The next two are for a word that is no device address.
  const HostMappings::Entry* HostMappingAt(uint64_t word);
  // The host's mapping, or the range in which a GPU's heap may lie.
  std::optional<Extent> ForeignRangeAt(uint64_t word);

  // What a word that is no device address leads to, of the GPU's memory or the
  // process's. With no `search`, it leaves the process's alone.
  std::optional<OutsideObject> OutsideObjectAt(
      uint64_t word, std::optional<MemoryAccess::Search> search);

  // The parts of the process's own memory that would fault if they were read.
  std::vector<Extent> UnreadableParts(Extent memory);

  // Reading them costs more than all the rest of a small snapshot.
  const HostMappings& host_mappings();
  // Passes every address of the device and the host.
  const AddressFilter& filter();
  // Whether that has been paid for.
  bool has_filter() const { return filter_has_host_; }

  bool MayBeAddress(uint64_t word) const {
    return filter_.Passes(word) ||
           (!filter_has_host_ && AddressFilter::Widest().Passes(word));
  }

  // As ForEachWord, for those that may be addresses. False if none may be.
  template <typename Visitor>
  bool ForEachAddress(uint64_t address, std::string_view bytes, Visitor visit) {
    // For so few words, the host's mappings are read only if one needs them.
    constexpr size_t kMostBytesWithoutFilter = 2048;
    if (filter_has_host_ || bytes.size() > kMostBytesWithoutFilter) {
      return (filter_has_host_ ||
              AddressFilter::Widest().HasWordInRange(address, bytes)) &&
             filter().ForEachPassing(address, bytes, visit);
    }
    ForEachWord(address, bytes, [&](size_t at, uint64_t word) {
      if (MayBeAddress(word)) visit(at, word);
    });
    return true;
  }

 private:
  template <typename T>
  void AddToFilter(const RangeMap<T>& ranges) {
    for (const auto& [begin, range] : ranges) filter_.Add(begin, range.end());
  }

  std::optional<Extent> SuspectedHeapAt(uint64_t word);
  std::optional<OutsideObject> AskDriver(uint64_t word);
  bool MayBeDriversMemory(uint64_t word);
  bool HoldsDeviceHeap(Extent allocation) const;
  const HostMappings& reservations();

  const SnapshotSource& source_;
  RangeMap<int> images_;
  absl::flat_hash_map<uint64_t, int> indirect_functions_;
  Extent suspected_heap_ = {};
  std::optional<HostMappings> host_mappings_;
  std::optional<HostMappings> reservations_;
  // The words that the driver did not know.
  absl::flat_hash_set<uint64_t> unknown_;
  int probes_ = 0;
  AddressFilter filter_;
  bool filter_has_host_ = false;
};

}  // namespace omprr

#endif  // OMPRR_RECORDER_SNAPSHOT_ADDRESS_SPACE_H_
