#ifndef OMPRR_RECORDER_SNAPSHOT_FOREIGN_POINTERS_H_
#define OMPRR_RECORDER_SNAPSHOT_FOREIGN_POINTERS_H_

#include <cstdint>
#include <optional>
#include <string>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "recorder/snapshot/address_space.h"
#include "recorder/snapshot/caveats.h"

namespace omprr {

// Handles the words that point at memory that no capture holds: the host's, or
// the device heap. It gives the launch its caveats, and keeps a sample of the
// words so that a replay can explain what it is missing.
//
// Every function takes a word that is no device address.
class ForeignPointers {
 public:
  using Samples = google::protobuf::RepeatedPtrField<pb::ForeignPointer>;

  ForeignPointers(const SnapshotSource& source, AddressSpace& space,
                  Samples& samples, Caveats& caveats)
      : source_(source), space_(space), samples_(samples), caveats_(caveats) {}

  // Before the kernel runs.
  void NoteParameter(const LaunchParameter& parameter, const std::string& name);
  void NoteInput(uint64_t word, const std::string& holder);
  // For a word that is most likely left from its memory's last use.
  void NoteLeftover(uint64_t word, const std::string& holder);

  // After it has run. NoteOutput takes a word for which MattersAsOutput holds,
  // and that the kernel stored.
  bool MattersAsOutput(uint64_t word);
  void NoteOutput(uint64_t word, const pb::Region& holder);

 private:
  std::optional<Extent> RangeAt(uint64_t word);
  bool LooksLikePointer(uint64_t word);
  pb::Caveat::Kind KindOf(uint64_t word);
  void Sample(uint64_t word, const std::string& holder,
              const std::optional<Extent>& range);

  const SnapshotSource& source_;
  AddressSpace& space_;
  Samples& samples_;
  Caveats& caveats_;
  // How many words were seen in each range, and from each holder in each range.
  absl::flat_hash_map<uint64_t, uint64_t> by_range_;
  absl::flat_hash_map<std::pair<std::string, uint64_t>, uint64_t> by_holder_;
};

}  // namespace omprr

#endif  // OMPRR_RECORDER_SNAPSHOT_FOREIGN_POINTERS_H_
