#ifndef OMPRR_FORMATS_STORAGE_RECORD_WRITER_H_
#define OMPRR_FORMATS_STORAGE_RECORD_WRITER_H_

#include <sys/types.h>

#include <chrono>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "formats/storage/mapped_tail.h"
#include "formats/storage/record_file.h"
#include "formats/storage/write_queue.h"

namespace omprr {

// Appends records. After a failure, Flush leaves the file as the last one that
// succeeded did, and always returns the same error.
class RecordWriter {
 public:
  // Appends at `size`, after writing the file header if that is 0. A live
  // writer has a program waiting for it, so it writes large batches on another
  // thread, and frequent small ones through a mapping.
  explicit RecordWriter(Descriptor file, uint64_t size = 0,
                        bool is_live = false);
  RecordWriter(const RecordWriter&) = delete;
  ~RecordWriter();

  // The checksum may be given if it is known.
  RecordHeader Append(RecordKind kind, std::string_view payload,
                      std::optional<uint64_t> checksum = std::nullopt);

  // From here on, the records outlive the process. No thread is left running.
  absl::Status Flush();

  // Flushes, and makes `size` the end of the file.
  absl::Status CutAt(uint64_t size);

  void Fail(const absl::Status& status) { status_.Update(status); }

  const absl::Status& status() const { return status_; }
  int fd() const { return file_.get(); }
  // The position of the next record.
  uint64_t size() const { return buffer_offset_ + buffer_.size(); }
  uint64_t flushed_size() const { return flushed_size_; }
  // How long Append has waited for the disk.
  std::chrono::nanoseconds time_waited() const { return time_waited_; }

 private:
  bool OwnsDescriptor() const;
  absl::Status CheckRoom(uint64_t offset, uint64_t size) const;
  absl::Status Write(uint64_t offset, std::string_view bytes) const;
  void Buffer(std::string_view bytes);
  void WriteBuffer(bool in_background);
  bool MakeRoomInTail(uint64_t record_size);
  void DropTail();

  Descriptor file_;
  const bool is_live_;
  dev_t device_ = 0;
  ino_t inode_ = 0;
  bool is_regular_ = false;
  bool may_map_ = false;
  uint64_t small_flushes_ = 0;
  uint64_t flushed_size_;
  uint64_t buffer_offset_;
  std::string buffer_;
  std::chrono::nanoseconds time_waited_{0};
  absl::Status status_;
  // Never together with a buffer that holds anything.
  std::unique_ptr<MappedTail> tail_;
  WriteQueue queue_;
};

}  // namespace omprr

#endif  // OMPRR_FORMATS_STORAGE_RECORD_WRITER_H_
