#ifndef OMPRR_FORMATS_RECORD_FILE_H_
#define OMPRR_FORMATS_RECORD_FILE_H_

// The framing of a capture: a file header, then checksummed records.
// docs/capture-format.md specifies the bytes.

#include <sys/types.h>

#include <cstdint>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "base/file.h"

namespace omprr {

inline constexpr uint32_t kFormatVersion = 1;
inline constexpr uint64_t kFileHeaderSize = 12;
inline constexpr uint64_t kRecordHeaderSize = 24;

enum class RecordKind : uint32_t {
  kProcess = 1,
  kModule = 2,
  kKernel = 3,
  kDevice = 4,
  kChunk = 5,
  kInputs = 6,
  kLaunch = 7,
  kOutputs = 8,
  kCompletion = 9,
  kEnd = 10,
};

struct RecordHeader {
  RecordKind kind;
  uint32_t size;
  uint64_t payload_checksum;
  uint64_t offset;  // Of the header, in the file.

  uint64_t payload_offset() const { return offset + kRecordHeaderSize; }
  uint64_t end() const { return payload_offset() + size; }
};

// A DataLoss error that gives the position.
absl::Status DamageAt(uint64_t offset, std::string_view cause);

// Refuses an empty file, a foreign one and a version that is too new.
absl::Status CheckFileHeader(int fd);

// `bytes` are the kRecordHeaderSize bytes at `offset`.
absl::StatusOr<RecordHeader> ParseRecordHeader(std::string_view bytes,
                                               uint64_t offset);
absl::Status CheckPayload(const RecordHeader& header, std::string_view payload);

// Reads and verifies the payload of the record of this kind at `offset`.
absl::Status ReadRecord(int fd, uint64_t offset, RecordKind kind,
                        std::string& payload);

// Appends records. After a failure the file ends with the last whole batch of
// records, and every later Flush returns the same error.
class RecordWriter {
 public:
  // Appends at `size`, after writing the file header if that is 0.
  explicit RecordWriter(Descriptor file, uint64_t size = 0);
  ~RecordWriter();

  // Returns the record's offset. The payload is `head` followed by `tail`.
  uint64_t Append(RecordKind kind, std::string_view head,
                  std::string_view tail = {});
  absl::Status Flush();

  const absl::Status& status() const { return status_; }
  int fd() const { return file_.get(); }

 private:
  bool OwnsDescriptor() const;
  absl::Status WriteBuffer();

  Descriptor file_;
  dev_t device_ = 0;
  ino_t inode_ = 0;
  uint64_t written_;
  std::string buffer_;
  absl::Status status_;
};

}  // namespace omprr

#endif  // OMPRR_FORMATS_RECORD_FILE_H_
