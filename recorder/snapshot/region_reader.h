#ifndef OMPRR_RECORDER_SNAPSHOT_REGION_READER_H_
#define OMPRR_RECORDER_SNAPSHOT_REGION_READER_H_

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "recorder/snapshot/source.h"
#include "runtime/survey/chunk_window.h"

namespace omprr {

// Where a region lies on the device.
struct RegionMemory {
  Extent extent;
  // Guard pages that the program put inside it. They are read as zeros.
  std::vector<Extent> unreadable;
  // It lies in this process, whichever device uses it.
  bool is_on_host = false;
  bool may_vanish = false;

  // All of it, if it can be read where it lies. Otherwise empty.
  std::string_view InPlace() const;
};

// Reads device memory a chunk at a time. The host's is read where it lies.
class RegionReader {
 public:
  explicit RegionReader(const SnapshotSource& source) : source_(source) {}

  // `region` must last until the next call.
  void Open(const RegionMemory& region);

  // As ChunkWindow::Get.
  absl::StatusOr<std::string_view> Chunk(uint64_t index,
                                         ChunkWindow::Forecast will_want);

 private:
  absl::Status Copy(uint64_t address, std::span<char> bytes) const;

  const SnapshotSource& source_;
  const RegionMemory* region_ = nullptr;
  ChunkWindow window_;
};

}  // namespace omprr

#endif  // OMPRR_RECORDER_SNAPSHOT_REGION_READER_H_
