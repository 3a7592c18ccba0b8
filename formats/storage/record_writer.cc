#include "formats/storage/record_writer.h"

#include <fcntl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>

#include "base/bytes.h"
#include "base/status_macros.h"
#include "formats/storage/capture_limits.h"

namespace omprr {
namespace {

// Small enough to be still in the cache when it is written. Batches end at
// multiples of it, so that the kernel can give each one large page.
constexpr size_t kBatchSize = 512 << 10;
constexpr size_t kSmallSize = 4 << 10;
// A program with few launches gains nothing from a mapping.
constexpr uint64_t kFlushesBeforeMapping = 512;

absl::Status CutByAnother() {
  return absl::FailedPreconditionError(
      "something else cut the file short, or the disk failed");
}

}  // namespace

RecordWriter::RecordWriter(Descriptor file, uint64_t size, bool is_live)
    : file_(std::move(file)),
      is_live_(is_live),
      flushed_size_(size),
      buffer_offset_(size),
      queue_([this](uint64_t offset, std::string_view bytes) {
        return Write(offset, bytes);
      }) {
  if (struct stat info = {}; fstat(file_.get(), &info) == 0) {
    device_ = info.st_dev;
    inode_ = info.st_ino;
    is_regular_ = S_ISREG(info.st_mode);
  }
  may_map_ = is_live && is_regular_;
  if (is_live) MarkAsBeingWritten(file_.get());
  if (size == 0) buffer_ = FileHeader();
}

// It changes nothing in the file, since a forked child runs it too.
RecordWriter::~RecordWriter() {
  queue_.Drain().IgnoreError();
  if (!OwnsDescriptor()) file_.Release();
}

RecordHeader RecordWriter::Append(RecordKind kind, std::string_view payload,
                                  std::optional<uint64_t> checksum) {
  const RecordHeader header = {
      .kind = kind,
      .size = static_cast<uint32_t>(payload.size()),
      .payload_checksum =
          checksum.has_value() ? *checksum : PayloadChecksum(payload),
      .offset = size()};
  if (payload.size() > kMostEndSize)
    Fail(CheckPayloadSize(kind, payload.size()));
  if (!status_.ok()) return header;

  const auto encoded = EncodeRecordHeader(header);
  if (MakeRoomInTail(header.end() - header.offset)) {
    if (!tail_->Store(header.offset, AsBytes(encoded), payload)) {
      Fail(CutByAnother());
    }
    buffer_offset_ = flushed_size_ = header.end();
    return header;
  }
  Buffer(AsBytes(encoded));
  Buffer(payload);
  return header;
}

void RecordWriter::Buffer(std::string_view bytes) {
  while (!bytes.empty()) {
    const std::string_view part =
        bytes.substr(0, kBatchSize - size() % kBatchSize);
    buffer_.append(part);
    bytes.remove_prefix(part.size());
    if (size() % kBatchSize != 0) continue;
    const auto start = std::chrono::steady_clock::now();
    WriteBuffer(/*in_background=*/is_live_);
    time_waited_ += std::chrono::steady_clock::now() - start;
  }
}

bool RecordWriter::MakeRoomInTail(uint64_t record_size) {
  // Readers know a tail by the zeros that it ends with.
  if (tail_ != nullptr &&
      size() + record_size + kRecordHeaderSize <= tail_->end()) {
    return true;
  }
  if (may_map_ && small_flushes_ >= kFlushesBeforeMapping &&
      record_size <= kSmallSize && flushed_size_ == size()) {
    tail_.reset();
    if (CheckRoom(size(), MappedTail::kSize).ok()) {
      tail_ = MappedTail::Create(file_.get(), size());
    }
    if (tail_ != nullptr) return true;
    // Plain writes can use what room there is, and say what is wrong.
    may_map_ = false;
    DropTail();
  } else if (tail_ != nullptr) {
    DropTail();
  }
  return false;
}

void RecordWriter::DropTail() {
  tail_.reset();
  if (OwnsDescriptor() && FileSize(file_.get()) > size() &&
      ftruncate(file_.get(), static_cast<off_t>(size())) != 0) {
    Fail(ErrnoStatus("cannot write"));
  }
}

void RecordWriter::WriteBuffer(bool in_background) {
  const uint64_t offset = std::exchange(buffer_offset_, size());
  if (status_.ok()) {
    status_ =
        in_background ? queue_.Push(offset, buffer_) : Write(offset, buffer_);
  }
  buffer_.clear();
}

absl::Status RecordWriter::Flush() {
  if (flushed_size_ == size()) return status_;
  small_flushes_ += size() - flushed_size_ <= kSmallSize;
  Fail(queue_.Drain());
  WriteBuffer(/*in_background=*/false);
  if (!status_.ok()) {
    buffer_offset_ = flushed_size_;
    DropTail();
  }
  flushed_size_ = size();
  return status_;
}

absl::Status RecordWriter::CutAt(uint64_t size) {
  RETURN_IF_ERROR(Flush());
  may_map_ = false;
  buffer_offset_ = flushed_size_ = size;
  DropTail();
  return status_;
}

// A recorded program may close our descriptor and reuse its number.
bool RecordWriter::OwnsDescriptor() const {
  struct stat info = {};
  return fstat(file_.get(), &info) == 0 && info.st_dev == device_ &&
         info.st_ino == inode_;
}

absl::Status RecordWriter::CheckRoom(uint64_t offset, uint64_t size) const {
  if (!OwnsDescriptor()) {
    return absl::FailedPreconditionError("the program closed the file");
  }
  if (is_regular_ && FileSize(file_.get()) < offset) return CutByAnother();
  // Writing past the limit would kill the process with SIGXFSZ.
  if (rlimit limit = {};
      getrlimit(RLIMIT_FSIZE, &limit) == 0 && offset + size > limit.rlim_cur) {
    return absl::ErrnoToStatus(EFBIG, "cannot write");
  }
  return absl::OkStatus();
}

absl::Status RecordWriter::Write(uint64_t offset,
                                 std::string_view bytes) const {
  RETURN_IF_ERROR(CheckRoom(offset, bytes.size()));
  // On ext4, this is quicker than reserving each block as it is written.
  if (bytes.size() == kBatchSize) {
    fallocate(file_.get(), FALLOC_FL_KEEP_SIZE, static_cast<off_t>(offset),
              kBatchSize);
  }
  return WriteAt(file_.get(), offset, bytes);
}

}  // namespace omprr
