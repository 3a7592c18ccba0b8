#ifndef OMPRR_FORMATS_STORAGE_RECORD_SCANNER_H_
#define OMPRR_FORMATS_STORAGE_RECORD_SCANNER_H_

#include <cstdint>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "formats/storage/record_file.h"

namespace omprr {

// Walks the records of part of a file, and finds its way on after damage.
class RecordScanner {
 public:
  // How the part ends, once done() is true.
  enum class Ending {
    kWhole,
    kInsideRecord,
    // In zeros that a recorder had set aside and not yet filled.
    kInReserve,
  };

  RecordScanner(int fd, uint64_t begin, uint64_t end)
      : fd_(fd), position_(begin), end_(end) {}

  bool done() const { return position_ >= end_; }
  uint64_t position() const { return position_; }
  Ending ending() const { return ending_; }
  void SkipTo(uint64_t position) { position_ = position; }

  // Moves past the next record without reading its payload. After an error, the
  // position is that of the next sound header, or the end.
  absl::StatusOr<RecordHeader> Next();

  // Verifies it too. The bytes last until the next call.
  absl::StatusOr<std::string_view> Payload(const RecordHeader& header);

 private:
  // Shorter than `size` only at the end.
  absl::StatusOr<std::string_view> Read(uint64_t offset, uint64_t size);
  absl::StatusOr<RecordHeader> ReadHeader();
  void FindNextHeader();

  int fd_;
  uint64_t position_;
  uint64_t end_;
  Ending ending_ = Ending::kWhole;
  uint64_t window_start_ = 0;
  std::string window_;
};

}  // namespace omprr

#endif  // OMPRR_FORMATS_STORAGE_RECORD_SCANNER_H_
