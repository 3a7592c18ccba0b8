#ifndef OMPRR_FORMATS_STORAGE_RECORD_FILE_H_
#define OMPRR_FORMATS_STORAGE_RECORD_FILE_H_

// The framing of a capture: a file header, then checksummed records.
// docs/reference/capture-format.md specifies the bytes.

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "base/file.h"

namespace omprr {

inline constexpr uint32_t kFormatVersion = 2;
inline constexpr uint64_t kFileHeaderSize = 12;
inline constexpr uint64_t kRecordHeaderSize = 24;

enum class RecordKind : uint32_t {
  kProcess = 1,
  kModule = 2,
  kKernel = 3,
  kDevice = 4,
  kLaunch = 5,
  kCompletion = 6,
  kInputs = 7,
  kOutputs = 8,
  kRawChunk = 9,
  kCompressedChunk = 10,
  kPatchChunk = 11,
  kIndex = 12,
  kEnd = 13,
  kDroppedWrite = 14,
};

// Whether it comes after the history.
constexpr bool IsClosing(RecordKind kind) {
  return kind == RecordKind::kIndex || kind == RecordKind::kEnd;
}

constexpr bool IsChunk(RecordKind kind) {
  return kind >= RecordKind::kRawChunk && kind <= RecordKind::kPatchChunk;
}

// Whether reading the history can pass over it.
constexpr bool IsMemory(RecordKind kind) {
  return kind >= RecordKind::kInputs && kind <= RecordKind::kPatchChunk;
}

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

std::string FileHeader();

// A recorder marks its file for as long as it has it open. On a file system
// without locks, no file seems to be marked.
void MarkAsBeingWritten(int fd);
bool IsBeingWritten(int fd);

// Refuses an empty file, a foreign one and a version that is too new.
absl::Status CheckFileHeader(int fd);

absl::Status CheckPayloadSize(RecordKind kind, uint64_t size);
uint64_t PayloadChecksum(std::string_view payload);
absl::Status CheckPayload(const RecordHeader& header, uint64_t checksum);

std::array<char, kRecordHeaderSize> EncodeRecordHeader(
    const RecordHeader& header);

// `bytes` are the kRecordHeaderSize bytes at `offset`. The first function is
// quick to say no, and the second says why.
bool IsRecordHeader(const char* bytes, uint64_t offset);
absl::StatusOr<RecordHeader> ParseRecordHeader(const char* bytes,
                                               uint64_t offset);

// Reads the record at `offset`, and leaves its payload's checksum unchecked.
absl::StatusOr<RecordHeader> ReadUnchecked(int fd, uint64_t offset,
                                           std::string& payload);

// Reads and verifies the payload of the record of this kind at `offset`.
absl::Status ReadRecord(int fd, uint64_t offset, RecordKind kind,
                        std::string& payload);

}  // namespace omprr

#endif  // OMPRR_FORMATS_STORAGE_RECORD_FILE_H_
