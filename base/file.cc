#include "base/file.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "absl/strings/str_cat.h"
#include "base/status_macros.h"

namespace omprr {

absl::Status ErrnoStatus(std::string_view what) {
  // One code for all, so that callers' own uses of NotFound and Unavailable
  // keep their meaning.
  return absl::InternalError(absl::StrCat(what, ": ", std::strerror(errno)));
}

Descriptor::~Descriptor() {
  if (valid()) close(fd_);
}

absl::Status ReadAt(int fd, uint64_t offset, std::span<char> buffer) {
  while (!buffer.empty()) {
    const ssize_t count = pread(fd, buffer.data(), buffer.size(), offset);
    if (count < 0 && errno == EINTR) continue;
    if (count < 0) return ErrnoStatus("cannot read");
    if (count == 0) {
      return absl::OutOfRangeError(
          absl::StrCat("the file ends early, at byte ", offset));
    }
    buffer = buffer.subspan(count);
    offset += count;
  }
  return absl::OkStatus();
}

absl::Status WriteAt(int fd, uint64_t offset, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t count = pwrite(fd, bytes.data(), bytes.size(), offset);
    if (count < 0 && errno == EINTR) continue;
    if (count < 0) return ErrnoStatus("cannot write");
    bytes.remove_prefix(count);
    offset += count;
  }
  return absl::OkStatus();
}

absl::StatusOr<Descriptor> OpenRegularFile(const std::string& path) {
  // Without O_NONBLOCK, opening a pipe would wait for a writer.
  Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
  struct stat info = {};
  if (!file.valid() || fstat(file.get(), &info) != 0) return ErrnoStatus(path);
  if (!S_ISREG(info.st_mode)) {
    return absl::InvalidArgumentError(absl::StrCat(
        path, S_ISDIR(info.st_mode) ? ": is a directory, not a file"
                                    : ": is not a regular file"));
  }
  return file;
}

absl::StatusOr<std::string> ReadFile(const std::string& path) {
  ASSIGN_OR_RETURN(const Descriptor file, OpenRegularFile(path));
  // Files in /proc report no size, so read until the end.
  std::string bytes;
  bytes.reserve(FileSize(file.get()));
  std::string block(1 << 16, '\0');
  for (;;) {
    const ssize_t count = read(file.get(), block.data(), block.size());
    if (count == 0) return bytes;
    if (count > 0) bytes.append(block, 0, count);
    if (count < 0 && errno != EINTR) return ErrnoStatus(path);
  }
}

uint64_t FileSize(int fd) {
  struct stat info = {};
  return fstat(fd, &info) == 0 ? info.st_size : 0;
}

bool IsSameFile(const std::string& a, const std::string& b) {
  struct stat first = {};
  struct stat second = {};
  return stat(a.c_str(), &first) == 0 && stat(b.c_str(), &second) == 0 &&
         first.st_dev == second.st_dev && first.st_ino == second.st_ino;
}

std::string_view Basename(std::string_view path) {
  return path.substr(path.rfind('/') + 1);
}

std::string_view Dirname(std::string_view path) {
  const size_t slash = path.rfind('/');
  if (slash == std::string_view::npos) return ".";
  return path.substr(0, slash == 0 ? 1 : slash);
}

absl::StatusOr<PendingFile> PendingFile::Create(const std::string& path) {
  struct stat info = {};
  if (stat(path.c_str(), &info) == 0 && !S_ISREG(info.st_mode)) {
    return absl::InvalidArgumentError(absl::StrCat(
        path, ": exists and is not a regular file; choose another name"));
  }
  PendingFile file;
  file.path_ = path;
  if (access("/proc/self/fd", F_OK) == 0) {
    file.descriptor_ = Descriptor(open(std::string(Dirname(path)).c_str(),
                                       O_TMPFILE | O_RDWR | O_CLOEXEC, 0600));
  }
  if (!file.descriptor_.valid()) {
    std::string temporary_path = absl::StrCat(path, ".partial-XXXXXX");
    file.descriptor_ = Descriptor(mkostemp(temporary_path.data(), O_CLOEXEC));
    if (file.descriptor_.valid()) file.temporary_path_ = temporary_path;
  }
  if (file.descriptor_.valid()) {
    file.own_copy_ =
        Descriptor(fcntl(file.descriptor_.get(), F_DUPFD_CLOEXEC, 0));
  }
  if (!file.own_copy_.valid()) {
    return ErrnoStatus(absl::StrCat(path, ": cannot create"));
  }
  return file;
}

PendingFile::PendingFile(PendingFile&& other) noexcept
    : path_(std::move(other.path_)),
      temporary_path_(std::exchange(other.temporary_path_, {})),
      descriptor_(std::move(other.descriptor_)),
      own_copy_(std::move(other.own_copy_)) {}

PendingFile::~PendingFile() {
  if (!temporary_path_.empty()) unlink(temporary_path_.c_str());
}

absl::Status PendingFile::Commit() {
  // A link cannot replace a file, so it too takes a temporary name.
  for (int attempt = 0; temporary_path_.empty(); ++attempt) {
    std::string name = absl::StrCat(path_, ".partial-", attempt);
    if (linkat(AT_FDCWD,
               absl::StrCat("/proc/self/fd/", own_copy_.get()).c_str(),
               AT_FDCWD, name.c_str(), AT_SYMLINK_FOLLOW) == 0) {
      temporary_path_ = std::move(name);
    } else if (errno != EEXIST) {
      return ErrnoStatus(absl::StrCat(path_, ": cannot create"));
    }
  }
  // NFS reports a full disk only on closing.
  if (close(own_copy_.Release()) != 0 ||
      rename(temporary_path_.c_str(), path_.c_str()) != 0) {
    return ErrnoStatus(absl::StrCat(path_, ": cannot create"));
  }
  temporary_path_.clear();
  return absl::OkStatus();
}

absl::Status WriteWholeFile(const std::string& path, std::string_view bytes) {
  ASSIGN_OR_RETURN(PendingFile file, PendingFile::Create(path));
  RETURN_IF_ERROR(
      WithContext(path, WriteAt(file.TakeDescriptor().get(), 0, bytes)));
  return file.Commit();
}

}  // namespace omprr
