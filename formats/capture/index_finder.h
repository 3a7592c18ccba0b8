#ifndef OMPRR_FORMATS_CAPTURE_INDEX_FINDER_H_
#define OMPRR_FORMATS_CAPTURE_INDEX_FINDER_H_

// The two ways to a file's index: reading it, and making it again.

#include <cstdint>
#include <optional>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "formats/capture/capture.pb.h"
#include "formats/capture/losses.h"
#include "formats/storage/record_scanner.h"

namespace omprr {

struct FoundIndex {
  // Its pages are in order, and each definition's id is its position. A
  // definition that was lost has no id.
  pb::Index index;
  // Absent if launches may be missing from the end.
  std::optional<pb::End> end;
  // Where the last page ends. Only the index, the end or a torn record follows.
  uint64_t history_end = 0;
  // The position of the last damage that a later record follows, or 0.
  uint64_t last_hole = 0;
  bool ends_inside_record = false;
};

// Absent if the file does not end with a sound index.
std::optional<FoundIndex> ReadIndex(int fd, uint64_t file_size, Losses& losses);

// Passes over the whole file. `visit_memory` gets each record that it does not
// read itself.
FoundIndex RebuildIndex(
    int fd, uint64_t file_size, Losses& losses,
    absl::FunctionRef<void(const RecordHeader&)> visit_memory);

// For a file that a recorder is still writing. What lies past the first record
// that cannot be read may be changing, so the history ends there.
FoundIndex IndexSoFar(int fd, uint64_t file_size);

}  // namespace omprr

#endif  // OMPRR_FORMATS_CAPTURE_INDEX_FINDER_H_
