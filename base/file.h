#ifndef OMPRR_BASE_FILE_H_
#define OMPRR_BASE_FILE_H_

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <utility>

#include "absl/status/status.h"
#include "absl/status/statusor.h"

namespace omprr {

// The failure that errno describes, as "what: cause".
absl::Status ErrnoStatus(std::string_view what);

// Owns a file descriptor.
class Descriptor {
 public:
  Descriptor() = default;
  explicit Descriptor(int fd) : fd_(fd) {}
  Descriptor(Descriptor&& other) noexcept : fd_(other.Release()) {}
  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(fd_, other.fd_);
    return *this;
  }
  ~Descriptor();

  int get() const { return fd_; }
  bool valid() const { return fd_ >= 0; }
  int Release() { return std::exchange(fd_, -1); }

 private:
  int fd_ = -1;
};

// Fills `buffer`, or fails with OutOfRange at the end of the file.
absl::Status ReadAt(int fd, uint64_t offset, std::span<char> buffer);
absl::Status WriteAt(int fd, uint64_t offset, std::string_view bytes);

// Opens a regular file for reading. Errors name the path.
absl::StatusOr<Descriptor> OpenRegularFile(const std::string& path);
absl::StatusOr<std::string> ReadFile(const std::string& path);
uint64_t FileSize(int fd);

// Whether both paths exist and lead to one file.
bool IsSameFile(const std::string& a, const std::string& b);

std::string_view Basename(std::string_view path);
std::string_view Dirname(std::string_view path);

// A file, readable by its owner only, that gets its name once it is whole.
class PendingFile {
 public:
  static absl::StatusOr<PendingFile> Create(const std::string& path);
  PendingFile(PendingFile&& other) noexcept;
  ~PendingFile();

  Descriptor TakeDescriptor() { return std::move(descriptor_); }
  absl::Status Commit();

 private:
  PendingFile() = default;

  std::string path_;
  // Empty where the file system has files without names, which no kill can
  // leave behind.
  std::string temporary_path_;
  Descriptor descriptor_;
  Descriptor own_copy_;
};

// Writes through a PendingFile.
absl::Status WriteWholeFile(const std::string& path, std::string_view bytes);

}  // namespace omprr

#endif  // OMPRR_BASE_FILE_H_
