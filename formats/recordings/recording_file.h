#ifndef OMPRR_FORMATS_RECORDINGS_RECORDING_FILE_H_
#define OMPRR_FORMATS_RECORDINGS_RECORDING_FILE_H_

#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"

namespace omprr {

// Some or all of a file, read on demand. Every error starts with its name.
class RecordingFile {
 public:
  // NotFound if it does not exist.
  static absl::StatusOr<RecordingFile> Open(const std::string& path);
  static RecordingFile FromBytes(std::string name, std::string bytes);

  RecordingFile() = default;

  const std::string& name() const { return name_; }
  uint64_t size() const { return size_; }

  // Each fails if the range runs past the end.
  absl::Status Read(uint64_t offset, std::span<char> buffer) const;
  absl::StatusOr<RecordingFile> Part(uint64_t offset, uint64_t size) const;

  // Refuses a file of more than `limit` bytes.
  absl::StatusOr<std::string> ReadAll(uint64_t limit) const;

  absl::Status Error(std::string_view cause) const;
  absl::Status TooShort(uint64_t needed) const;

 private:
  absl::Status CheckRange(uint64_t offset, uint64_t size) const;

  std::string name_;
  uint64_t start_ = 0;
  uint64_t size_ = 0;
  std::function<absl::Status(uint64_t, std::span<char>)> read_;
};

// RecordingFile::Open, or a stand-in that serves files from memory.
using FileOpener =
    std::function<absl::StatusOr<RecordingFile>(const std::string& path)>;

}  // namespace omprr

#endif  // OMPRR_FORMATS_RECORDINGS_RECORDING_FILE_H_
