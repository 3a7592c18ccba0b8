#include "formats/storage/record_scanner.h"

#include <algorithm>

#include "base/status_macros.h"

namespace omprr {
namespace {

constexpr uint64_t kLeastReadAhead = 256;
constexpr uint64_t kMostReadAhead = 64 << 10;

}  // namespace

absl::StatusOr<std::string_view> RecordScanner::Read(uint64_t offset,
                                                     uint64_t size) {
  const uint64_t window_end = window_start_ + window_.size();
  if (offset < window_start_ || offset + size > window_end) {
    // It grows among small records, and shrinks after passing over a large one.
    const uint64_t ahead = std::clamp<uint64_t>(
        offset > window_end + kLeastReadAhead ? 0 : 2 * window_.size(),
        kLeastReadAhead, kMostReadAhead);
    window_start_ = offset;
    window_.resize(std::min(std::max(size, ahead), end_ - offset));
    if (const absl::Status read = ReadAt(fd_, offset, window_); !read.ok()) {
      window_.clear();
      return DamageAt(offset, read.message());
    }
  }
  return std::string_view(window_).substr(offset - window_start_, size);
}

absl::StatusOr<RecordHeader> RecordScanner::ReadHeader() {
  ASSIGN_OR_RETURN(const std::string_view bytes,
                   Read(position_, kRecordHeaderSize));
  if (bytes.size() == kRecordHeaderSize) {
    ASSIGN_OR_RETURN(const RecordHeader header,
                     ParseRecordHeader(&bytes.front(), position_));
    if (header.end() <= end_) return header;
  }
  ending_ = Ending::kInsideRecord;
  return DamageAt(position_, "the file is cut short, inside a record");
}

absl::StatusOr<RecordHeader> RecordScanner::Next() {
  absl::StatusOr<RecordHeader> header = ReadHeader();
  if (header.ok()) {
    position_ = header->end();
  } else if (ending_ == Ending::kInsideRecord) {
    position_ = end_;
  } else {
    FindNextHeader();
  }
  return header;
}

void RecordScanner::FindNextHeader() {
  bool ends_in_zeros = false;
  for (++position_; position_ + kRecordHeaderSize <= end_;) {
    const uint64_t size = std::min(end_ - position_, 16 * kLeastReadAhead);
    const absl::StatusOr<std::string_view> bytes = Read(position_, size);
    if (!bytes.ok()) {
      position_ += size;
      continue;
    }
    for (size_t at = 0; at + kRecordHeaderSize <= size; ++at, ++position_) {
      if (IsRecordHeader(&(*bytes)[at], position_)) return;
    }
    ends_in_zeros = bytes->find_first_not_of('\0', size - kRecordHeaderSize) ==
                    std::string_view::npos;
  }
  position_ = end_;
  if (ends_in_zeros) ending_ = Ending::kInReserve;
}

absl::StatusOr<std::string_view> RecordScanner::Payload(
    const RecordHeader& header) {
  ASSIGN_OR_RETURN(const std::string_view payload,
                   Read(header.payload_offset(), header.size));
  RETURN_IF_ERROR(CheckPayload(header, PayloadChecksum(payload)));
  return payload;
}

}  // namespace omprr
