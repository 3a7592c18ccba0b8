#ifndef OMPRR_RECORDER_SNAPSHOT_REGION_READER_H_
#define OMPRR_RECORDER_SNAPSHOT_REGION_READER_H_

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "formats/storage/chunk.h"
#include "recorder/snapshot/source.h"

namespace omprr {

// Where a region lies on the device.
struct RegionMemory {
  Extent extent;
  // Guard pages that the program put inside it. They are read as zeros.
  std::vector<Extent> unreadable;
  // It lies in this process, whichever device uses it.
  bool is_on_host = false;
  bool may_vanish = false;
};

// Reads device memory a chunk at a time. The host's is read where it lies.
class RegionReader {
 public:
  // Large enough that the cost of a copy's set-up is small, even on a GPU.
  static constexpr uint64_t kCopySize = 8 * kChunkSize;

  using Visitor =
      absl::FunctionRef<absl::Status(uint64_t offset, std::string_view chunk)>;

  explicit RegionReader(const SnapshotSource& source) : source_(source) {}

  absl::Status ForEachChunk(const RegionMemory& region, Visitor visit);

  // All of the region, if it can be read where it lies. Otherwise empty.
  std::string_view InPlace(const RegionMemory& region) const;

 private:
  absl::Status Copy(const RegionMemory& region, Extent part);

  const SnapshotSource& source_;
  std::string buffer_;
};

}  // namespace omprr

#endif  // OMPRR_RECORDER_SNAPSHOT_REGION_READER_H_
