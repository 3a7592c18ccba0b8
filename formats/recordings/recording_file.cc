#include "formats/recordings/recording_file.h"

#include <unistd.h>

#include <cerrno>
#include <memory>
#include <utility>

#include "absl/strings/str_cat.h"
#include "base/bytes.h"
#include "base/file.h"
#include "base/status_macros.h"
#include "base/text.h"

namespace omprr {

absl::StatusOr<RecordingFile> RecordingFile::Open(const std::string& path) {
  if (access(path.c_str(), F_OK) != 0 && errno == ENOENT)
    return absl::NotFoundError(absl::StrCat(path, ": missing"));
  ASSIGN_OR_RETURN(Descriptor descriptor, OpenRegularFile(path));
  RecordingFile file;
  file.name_ = path;
  file.size_ = FileSize(descriptor.get());
  file.read_ = [shared = std::make_shared<Descriptor>(std::move(descriptor))](
                   uint64_t offset, std::span<char> buffer) {
    return ReadAt(shared->get(), offset, buffer);
  };
  return file;
}

RecordingFile RecordingFile::FromBytes(std::string name, std::string bytes) {
  RecordingFile file;
  file.name_ = std::move(name);
  file.size_ = bytes.size();
  file.read_ = [shared = std::make_shared<std::string>(std::move(bytes))](
                   uint64_t offset, std::span<char> buffer) {
    shared->copy(buffer.data(), buffer.size(), offset);
    return absl::OkStatus();
  };
  return file;
}

absl::Status RecordingFile::CheckRange(uint64_t offset, uint64_t size) const {
  if (Fits(offset, size, size_)) return absl::OkStatus();
  return TooShort(Fits(offset, size, UINT64_MAX) ? offset + size : UINT64_MAX);
}

absl::Status RecordingFile::Read(uint64_t offset,
                                 std::span<char> buffer) const {
  RETURN_IF_ERROR(CheckRange(offset, buffer.size()));
  if (buffer.empty()) return absl::OkStatus();
  return WithContext(name_, read_(start_ + offset, buffer));
}

absl::StatusOr<RecordingFile> RecordingFile::Part(uint64_t offset,
                                                  uint64_t size) const {
  RETURN_IF_ERROR(CheckRange(offset, size));
  RecordingFile part = *this;
  part.start_ += offset;
  part.size_ = size;
  return part;
}

absl::StatusOr<std::string> RecordingFile::ReadAll(uint64_t limit) const {
  if (size_ > limit) {
    return Error(absl::StrCat("larger than the limit of ", ByteSize(limit),
                              " for such a file"));
  }
  std::string bytes(size_, '\0');
  RETURN_IF_ERROR(Read(0, bytes));
  return bytes;
}

absl::Status RecordingFile::Error(std::string_view cause) const {
  return absl::InvalidArgumentError(absl::StrCat(name_, ": ", cause));
}

absl::Status RecordingFile::TooShort(uint64_t needed) const {
  return Error(absl::StrCat("too short: it has ", Counted(size_, "byte"),
                            " and needs ", Grouped(needed),
                            "; copy the recording again, or record it again"));
}

}  // namespace omprr
