#include "recorder/notes.h"

#include <fcntl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <unistd.h>

#include <cstdlib>
#include <cstring>
#include <initializer_list>

#include "recorder/no_cancellation.h"

namespace omprr {
namespace {

const char* remembered_path;
const char* remembered_session;

const char* CopyOfVariable(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? nullptr : strdup(value);
}

iovec Piece(const char* text, size_t size) {
  return {const_cast<char*>(text), size};
}

iovec Piece(const char* text) { return Piece(text, std::strlen(text)); }

bool WritePieces(int fd, std::initializer_list<iovec> pieces) {
  const NoCancellation no_cancellation;
  // A file at its size limit would cost the program its life, by SIGXFSZ.
  struct stat info = {};
  rlimit limit = {};
  if (fstat(fd, &info) != 0 || getrlimit(RLIMIT_FSIZE, &limit) != 0 ||
      (S_ISREG(info.st_mode) &&
       static_cast<rlim_t>(info.st_size) >= limit.rlim_cur)) {
    return false;
  }
  return writev(fd, pieces.begin(), static_cast<int>(pieces.size())) > 0;
}

}  // namespace

void RememberListener() {
  remembered_path = CopyOfVariable(kNotesVariable);
  remembered_session = CopyOfVariable(kSessionVariable);
}

bool SendNote(Note kind, const char* text) {
  const NoCancellation no_cancellation;
  const bool is_remembered = remembered_path != nullptr;
  const char* path =
      is_remembered ? remembered_path : std::getenv(kNotesVariable);
  const char* session =
      is_remembered ? remembered_session : std::getenv(kSessionVariable);
  // On another node of a cluster, the path may lead to an unrelated file.
  char target[128] = {};
  if (path == nullptr || session == nullptr ||
      readlink(path, target, sizeof(target) - 1) < 0 ||
      std::strstr(target, "/memfd:") != target ||
      std::strstr(target, session) == nullptr) {
    return false;
  }
  const int fd = open(path, O_WRONLY | O_APPEND | O_CLOEXEC);
  if (fd < 0) return false;
  const char tag = static_cast<char>(kind);
  const bool sent =
      WritePieces(fd, {Piece(&tag, 1), Piece(text), Piece("", 1)});
  close(fd);
  return sent;
}

void Warn(const char* text) {
  WritePieces(STDERR_FILENO, {Piece("omprr: "), Piece(text), Piece("\n")});
}

void ExplainEmptyRun(const char* text) {
  if (SendNote(Note::kNothing, text)) return;
  WritePieces(STDERR_FILENO, {Piece("omprr: nothing was recorded: "),
                              Piece(text), Piece("\n")});
}

}  // namespace omprr
