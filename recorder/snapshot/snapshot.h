#ifndef OMPRR_RECORDER_SNAPSHOT_SNAPSHOT_H_
#define OMPRR_RECORDER_SNAPSHOT_SNAPSHOT_H_

#include <memory>

#include "absl/status/status.h"
#include "formats/capture/capture_writer.h"
#include "recorder/snapshot/source.h"

namespace omprr {

// What a capture keeps of the memory that one launch can reach. The calling
// thread must have the device to itself, and the source must outlive this.
class Snapshot {
 public:
  virtual ~Snapshot() = default;

  // Each adds to the record that it is given. `launch` must outlive this.
  virtual absl::Status TakeBefore(CaptureWriter& writer,
                                  pb::Launch& launch) = 0;
  virtual absl::Status TakeAfter(CaptureWriter& writer,
                                 pb::Completion& completion) = 0;

  // Null if the capture is to have no such record.
  virtual pb::Inputs* inputs() { return nullptr; }
  virtual const pb::Outputs* outputs() const { return nullptr; }
};

// Keeps the bytes, so that the launch can be replayed.
std::unique_ptr<Snapshot> NewStoredSnapshot(const SnapshotSource& source);

// Keeps a hash of each variable that does not depend on the device.
std::unique_ptr<Snapshot> NewHashedSnapshot(const SnapshotSource& source);

}  // namespace omprr

#endif  // OMPRR_RECORDER_SNAPSHOT_SNAPSHOT_H_
