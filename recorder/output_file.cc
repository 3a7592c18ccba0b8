#include "recorder/output_file.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <chrono>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "base/status_macros.h"
#include "formats/capture/capture_writer.h"
#include "formats/capture/history_reader.h"

namespace omprr {
namespace {

// Far from the low numbers, which programs and shells take to be theirs.
constexpr int kLowestDescriptor = 512;

std::string BeforeExtension(const std::string& path, std::string_view part) {
  const size_t name = path.size() - Basename(path).size();
  size_t dot = path.rfind('.');
  if (dot == std::string::npos || dot <= name) dot = path.size();
  return absl::StrCat(path.substr(0, dot), ".", part, path.substr(dot));
}

// A file system without locks counts as unlocked.
bool IsLocked(int fd) {
  return flock(fd, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK;
}

bool BelongsTo(int fd, std::string_view session) {
  const absl::StatusOr<pb::Process> owner = ReadProcess(fd);
  return owner.ok() && owner->session() == session;
}

}  // namespace

std::string ExpandOutputPattern(std::string_view pattern,
                                const pb::Process& process) {
  const auto expand = [&](uint32_t rank) {
    return absl::StrReplaceAll(pattern, {{"%%", "%"},
                                         {"%p", absl::StrCat(process.pid())},
                                         {"%r", absl::StrCat(rank)}});
  };
  std::string path = expand(process.rank());
  if (process.has_rank() && expand(0) == expand(1)) {
    return BeforeExtension(path, absl::StrCat("rank", process.rank()));
  }
  return path;
}

absl::StatusOr<OutputFile> ClaimOutputFile(const std::string& path,
                                           const pb::Process& process) {
  for (int attempt = 0;; ++attempt) {
    OutputFile file = {.path = path};
    if (attempt > 0) {
      // One process id comes round again after an exec.
      file.path = BeforeExtension(
          path, absl::StrCat(process.pid(),
                             attempt > 1 ? absl::StrCat("-", attempt) : ""));
    }
    Descriptor opened(
        open(file.path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0600));
    struct stat info = {};
    if (!opened.valid() || fstat(opened.get(), &info) != 0) {
      return ErrnoStatus(absl::StrCat(file.path, ": cannot create"));
    }
    // The recorder reads back what it has written.
    if (!S_ISREG(info.st_mode)) {
      return absl::InvalidArgumentError(
          absl::StrCat(file.path, ": not a regular file"));
    }
    if (IsLocked(opened.get()) || BelongsTo(opened.get(), process.session())) {
      continue;
    }
    if (ftruncate(opened.get(), 0) != 0) {
      return ErrnoStatus(absl::StrCat(file.path, ": cannot replace"));
    }
    fchmod(opened.get(), 0600);
    Descriptor high(fcntl(opened.get(), F_DUPFD_CLOEXEC, kLowestDescriptor));
    file.descriptor = high.valid() ? std::move(high) : std::move(opened);
    return file;
  }
}

absl::Status SealCapture(const std::string& path, std::string_view session,
                         int64_t pid, int wait_status) {
  Descriptor file(open(path.c_str(), O_RDWR | O_CLOEXEC));
  if (!file.valid()) return ErrnoStatus(path);
  if (IsLocked(file.get()) || !BelongsTo(file.get(), session)) {
    return absl::OkStatus();
  }
  ASSIGN_OR_RETURN(const auto reader, HistoryReader::Open(path));
  // A process can still crash after it has closed its file.
  const bool is_own = reader->process().pid() == pid;
  if (reader->end().has_value() && (!is_own || !reader->damage().ok()))
    return absl::OkStatus();
  // A kill can tear the last record. Any other damage is not ours to hide.
  const FoundIndex& found = reader->index();
  if (found.last_hole != 0) return reader->damage();
  pb::End end;
  if (WIFSIGNALED(wait_status)) {
    end.set_signal(WTERMSIG(wait_status));
  } else if (is_own) {
    end.set_exit_status(WEXITSTATUS(wait_status));
  }
  RecordWriter writer(std::move(file), found.history_end);
  return WithContext(path, AppendEnd(writer, &found.index, end));
}

std::string NewSessionName() {
  uint64_t random = 0;
  if (getrandom(&random, sizeof(random), 0) < 0) {
    random = std::chrono::system_clock::now().time_since_epoch().count();
  }
  return absl::StrCat("omprr-", absl::Hex(random, absl::kZeroPad16));
}

}  // namespace omprr
