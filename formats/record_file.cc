#include "formats/record_file.h"

#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

#include <cerrno>
#include <climits>

#include "absl/strings/str_cat.h"
#include "base/bytes.h"
#include "base/status_macros.h"

namespace omprr {
namespace {

constexpr std::string_view kMagic = "\x89OMPRR\r\n";
constexpr size_t kFlushSize = 1 << 20;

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

}  // namespace

absl::Status DamageAt(uint64_t offset, std::string_view cause) {
  return absl::DataLossError(
      absl::StrCat("damaged at byte ", offset, ": ", cause));
}

absl::Status CheckFileHeader(int fd) {
  std::string header(std::min(FileSize(fd), kFileHeaderSize), '\0');
  RETURN_IF_ERROR(ReadAt(fd, 0, header));
  if (header.empty()) {
    return absl::InvalidArgumentError(
        "the file is empty; make a capture with `omprr record`");
  }
  if (!kMagic.starts_with(std::string_view(header).substr(0, kMagic.size()))) {
    return absl::InvalidArgumentError(
        "not an omprr capture: its first bytes are wrong; make one with "
        "`omprr record`");
  }
  if (header.size() < kFileHeaderSize) {
    return DamageAt(header.size(), "the file ends inside its header");
  }
  const auto version = Load<uint32_t>(&header[kMagic.size()]);
  if (version == 0) return DamageAt(kMagic.size(), "the format version is 0");
  if (version > kFormatVersion) {
    return absl::FailedPreconditionError(absl::StrCat(
        "the capture has format version ", version, ", newer than version ",
        kFormatVersion, " that this omprr reads; use a newer omprr"));
  }
  return absl::OkStatus();
}

absl::StatusOr<RecordHeader> ParseRecordHeader(std::string_view bytes,
                                               uint64_t offset) {
  const auto stored = Load<StoredHeader>(bytes);
  RETURN_IF_ERROR(CompareChecksums(offset, "header", stored.header_checksum,
                                   HeaderChecksum(stored, offset)));
  return RecordHeader{.kind = static_cast<RecordKind>(stored.kind),
                      .size = stored.size,
                      .payload_checksum = stored.payload_checksum,
                      .offset = offset};
}

absl::Status CheckPayload(const RecordHeader& header,
                          std::string_view payload) {
  return CompareChecksums(header.offset, "payload", header.payload_checksum,
                          XXH3_64bits(payload.data(), payload.size()));
}

absl::Status ReadRecord(int fd, uint64_t offset, RecordKind kind,
                        std::string& payload) {
  char bytes[kRecordHeaderSize];
  RETURN_IF_ERROR(ReadAt(fd, offset, bytes));
  ASSIGN_OR_RETURN(const RecordHeader header,
                   ParseRecordHeader({bytes, sizeof(bytes)}, offset));
  if (header.kind != kind) {
    return DamageAt(offset, "the record is not of the expected kind");
  }
  payload.resize(header.size);
  RETURN_IF_ERROR(ReadAt(fd, header.payload_offset(), payload));
  return CheckPayload(header, payload);
}

RecordWriter::RecordWriter(Descriptor file, uint64_t size)
    : file_(std::move(file)), written_(size) {
  if (struct stat info = {}; fstat(file_.get(), &info) == 0) {
    device_ = info.st_dev;
    inode_ = info.st_ino;
  }
  if (size == 0) buffer_ = absl::StrCat(kMagic, AsBytes(kFormatVersion));
}

RecordWriter::~RecordWriter() {
  if (!OwnsDescriptor()) file_.Release();
}

uint64_t RecordWriter::Append(RecordKind kind, std::string_view head,
                              std::string_view tail) {
  const size_t start = buffer_.size();
  const uint64_t offset = written_ + start;
  const size_t size = head.size() + tail.size();
  if (size > INT_MAX) {
    status_.Update(absl::ResourceExhaustedError("a record exceeds 2 GiB"));
  }
  if (!status_.ok()) return offset;

  buffer_.append(kRecordHeaderSize, '\0').append(head).append(tail);
  StoredHeader header = {.kind = static_cast<uint32_t>(kind),
                         .size = static_cast<uint32_t>(size),
                         .payload_checksum = XXH3_64bits(
                             &buffer_[start + kRecordHeaderSize], size)};
  header.header_checksum = HeaderChecksum(header, offset);
  Store(&buffer_[start], header);
  if (buffer_.size() >= kFlushSize) Flush().IgnoreError();  // It is kept.
  return offset;
}

absl::Status RecordWriter::Flush() {
  if (status_.ok() && !buffer_.empty()) status_ = WriteBuffer();
  buffer_.clear();
  return status_;
}

// A recorded program may close our descriptor and reuse its number.
bool RecordWriter::OwnsDescriptor() const {
  struct stat info = {};
  return fstat(file_.get(), &info) == 0 && info.st_dev == device_ &&
         info.st_ino == inode_;
}

absl::Status RecordWriter::WriteBuffer() {
  if (!OwnsDescriptor()) {
    return absl::FailedPreconditionError("the program closed the file");
  }
  // Writing past the limit would kill the process with SIGXFSZ.
  if (rlimit limit = {}; getrlimit(RLIMIT_FSIZE, &limit) == 0 &&
                         written_ + buffer_.size() > limit.rlim_cur) {
    return absl::ErrnoToStatus(EFBIG, "cannot write");
  }
  absl::Status status = WriteAt(file_.get(), written_, buffer_);
  if (status.ok()) {
    written_ += buffer_.size();
  } else {
    // If this fails too, readers report the torn record.
    std::ignore = ftruncate(file_.get(), written_);
  }
  return status;
}

}  // namespace omprr
