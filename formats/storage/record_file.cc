#include "formats/storage/record_file.h"

#include <fcntl.h>
#include <xxhash.h>

#include "absl/strings/str_cat.h"
#include "base/bytes.h"
#include "base/status_macros.h"
#include "base/text.h"
#include "base/vector/loops.h"
#include "formats/storage/capture_limits.h"

namespace omprr {
namespace {

constexpr std::string_view kMagic = "\x89OMPRR\r\n";

struct StoredHeader {
  uint32_t kind;
  uint32_t size;
  uint64_t payload_checksum;
  uint64_t header_checksum;
};
static_assert(sizeof(StoredHeader) == kRecordHeaderSize);

// Seeded with the position, so that a record is valid only where it was
// written.
uint64_t HeaderChecksum(const StoredHeader& header, uint64_t offset) {
  return XXH3_64bits_withSeed(&header, offsetof(StoredHeader, header_checksum),
                              offset);
}

absl::Status CompareChecksums(uint64_t offset, std::string_view part,
                              uint64_t stored, uint64_t computed) {
  if (stored == computed) return absl::OkStatus();
  return DamageAt(offset,
                  absl::StrCat("the record's ", part, " has checksum ",
                               absl::Hex(computed, absl::kZeroPad16), ", not ",
                               absl::Hex(stored, absl::kZeroPad16)));
}

bool IsKnown(uint32_t kind) {
  return kind >= 1 && kind <= static_cast<uint32_t>(RecordKind::kDroppedWrite);
}

uint64_t MostPayloadSize(RecordKind kind) {
  if (IsChunk(kind)) return kChunkSize;
  if (IsMemory(kind)) return kMostMemoryListSize;
  return kind == RecordKind::kEnd ? kMostEndSize : kMostHistorySize;
}

absl::Status ReadPart(int fd, uint64_t record, uint64_t offset,
                      std::span<char> bytes) {
  const absl::Status status = ReadAt(fd, offset, bytes);
  if (status.ok()) return absl::OkStatus();
  return DamageAt(record, absl::IsOutOfRange(status)
                              ? "the file is cut short, inside a record"
                              : status.message());
}

}  // namespace

absl::Status DamageAt(uint64_t offset, std::string_view cause) {
  return absl::DataLossError(
      absl::StrCat("damaged at byte ", offset, ": ", cause));
}

std::string FileHeader() {
  return absl::StrCat(kMagic, AsBytes(kFormatVersion));
}

// Unlike flock's, this kind of lock can be tested without being taken.
void MarkAsBeingWritten(int fd) {
  const struct flock whole = {.l_type = F_WRLCK};
  fcntl(fd, F_OFD_SETLK, &whole);
}

bool IsBeingWritten(int fd) {
  struct flock whole = {.l_type = F_RDLCK};
  return fcntl(fd, F_OFD_GETLK, &whole) == 0 && whole.l_type != F_UNLCK;
}

absl::Status CheckFileHeader(int fd) {
  std::string start(std::min(FileSize(fd), kFileHeaderSize + kRecordHeaderSize),
                    '\0');
  RETURN_IF_ERROR(ReadAt(fd, 0, start));
  if (start.empty()) {
    return absl::InvalidArgumentError(
        "the file is empty; make a capture with `omprr record`");
  }
  const size_t length = std::min(start.size(), kMagic.size());
  const size_t wrong =
      Loops().find_difference(start.data(), kMagic.data(), length);
  if (wrong < length) {
    if (start.size() == kFileHeaderSize + kRecordHeaderSize &&
        IsRecordHeader(&start[kFileHeaderSize], kFileHeaderSize)) {
      return DamageAt(wrong, "the file's first bytes are wrong");
    }
    return absl::InvalidArgumentError(
        "not an omprr capture: its first bytes are wrong; make one with "
        "`omprr record`");
  }
  if (start.size() < kFileHeaderSize) {
    return DamageAt(start.size(), "the file ends inside its header");
  }
  const auto version = Load<uint32_t>(&start[kMagic.size()]);
  if (version == 0) return DamageAt(kMagic.size(), "the format version is 0");
  if (version > kFormatVersion) {
    return absl::FailedPreconditionError(absl::StrCat(
        "the capture has format version ", version, ", newer than version ",
        kFormatVersion, " that this omprr reads; use a newer omprr, unless ",
        "the file is damaged at byte ", kMagic.size()));
  }
  return absl::OkStatus();
}

absl::Status CheckPayloadSize(RecordKind kind, uint64_t size) {
  if (size <= MostPayloadSize(kind)) return absl::OkStatus();
  return absl::ResourceExhaustedError(
      absl::StrCat("a record of ", Counted(size, "byte"),
                   " is past the limit of ", ByteSize(MostPayloadSize(kind))));
}

uint64_t PayloadChecksum(std::string_view payload) {
  return Loops().hash(payload.data(), payload.size()).low;
}

absl::Status CheckPayload(const RecordHeader& header, uint64_t checksum) {
  return CompareChecksums(header.offset, "payload", header.payload_checksum,
                          checksum);
}

std::array<char, kRecordHeaderSize> EncodeRecordHeader(
    const RecordHeader& header) {
  StoredHeader stored = {.kind = static_cast<uint32_t>(header.kind),
                         .size = header.size,
                         .payload_checksum = header.payload_checksum};
  stored.header_checksum = HeaderChecksum(stored, header.offset);
  std::array<char, kRecordHeaderSize> bytes;
  Store(bytes.data(), stored);
  return bytes;
}

bool IsRecordHeader(const char* bytes, uint64_t offset) {
  const auto stored = Load<StoredHeader>(bytes);
  return IsKnown(stored.kind) &&
         stored.header_checksum == HeaderChecksum(stored, offset);
}

absl::StatusOr<RecordHeader> ParseRecordHeader(const char* bytes,
                                               uint64_t offset) {
  const auto stored = Load<StoredHeader>(bytes);
  RETURN_IF_ERROR(CompareChecksums(offset, "header", stored.header_checksum,
                                   HeaderChecksum(stored, offset)));
  if (!IsKnown(stored.kind)) {
    return DamageAt(offset, "the record is of an unknown kind");
  }
  const auto kind = static_cast<RecordKind>(stored.kind);
  if (const absl::Status fits = CheckPayloadSize(kind, stored.size);
      !fits.ok()) {
    return DamageAt(offset, fits.message());
  }
  return RecordHeader{.kind = kind,
                      .size = stored.size,
                      .payload_checksum = stored.payload_checksum,
                      .offset = offset};
}

absl::StatusOr<RecordHeader> ReadUnchecked(int fd, uint64_t offset,
                                           std::string& payload) {
  char bytes[kRecordHeaderSize];
  RETURN_IF_ERROR(ReadPart(fd, offset, offset, bytes));
  ASSIGN_OR_RETURN(const RecordHeader header, ParseRecordHeader(bytes, offset));
  if (header.size > kChunkSize && header.end() > FileSize(fd)) {
    return DamageAt(offset, "the file is cut short, inside a record");
  }
  payload.resize(header.size);
  RETURN_IF_ERROR(ReadPart(fd, offset, header.payload_offset(), payload));
  return header;
}

absl::Status ReadRecord(int fd, uint64_t offset, RecordKind kind,
                        std::string& payload) {
  ASSIGN_OR_RETURN(const RecordHeader header,
                   ReadUnchecked(fd, offset, payload));
  if (header.kind != kind) {
    return DamageAt(offset, "the record is not of the expected kind");
  }
  return CheckPayload(header, PayloadChecksum(payload));
}

}  // namespace omprr
