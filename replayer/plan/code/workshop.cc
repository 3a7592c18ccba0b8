#include "replayer/plan/code/workshop.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <filesystem>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/str_replace.h"
#include "base/file.h"
#include "base/status_macros.h"
#include "base/text.h"
#include "base/toolchain.h"

namespace omprr {
namespace {

constexpr char kLog[] = "log";
constexpr size_t kMostBytesQuoted = 400;

absl::StatusOr<pid_t> Spawn(std::vector<std::string>& command,
                            const std::string& log) {
  std::vector<char*> words;
  words.reserve(command.size() + 1);
  for (std::string& word : command) words.push_back(word.data());
  words.push_back(nullptr);
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null",
                                   O_RDONLY, 0);
  posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, log.c_str(),
                                   O_WRONLY | O_CREAT | O_TRUNC, 0600);
  posix_spawn_file_actions_adddup2(&actions, STDOUT_FILENO, STDERR_FILENO);
  pid_t pid = 0;
  const int error =
      posix_spawn(&pid, words[0], &actions, nullptr, words.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  if (error == 0) return pid;
  errno = error;
  return ErrnoStatus(command[0]);
}

}  // namespace

absl::StatusOr<Workshop> Workshop::Create() {
  std::string parent = EnvironmentVariable("TMPDIR");
  if (parent.empty()) parent = "/tmp";
  std::string folder = parent + "/omprr-XXXXXX";
  if (mkdtemp(folder.data()) == nullptr) {
    return ErrnoStatus(absl::StrCat("cannot make a folder in ", parent));
  }
  return Workshop(std::move(folder));
}

Workshop::Workshop(Workshop&& other) noexcept
    : folder_(std::exchange(other.folder_, "")) {}

Workshop::~Workshop() {
  std::error_code ignored;
  if (!folder_.empty()) std::filesystem::remove_all(folder_, ignored);
}

std::string Workshop::PathOf(std::string_view file) const {
  return absl::StrCat(folder_, "/", file);
}

absl::StatusOr<std::string> Workshop::Write(std::string_view file,
                                            std::string_view bytes) const {
  std::string path = PathOf(file);
  const Descriptor descriptor(
      open(path.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600));
  if (!descriptor.valid()) return ErrnoStatus(path);
  RETURN_IF_ERROR(WithContext(path, WriteAt(descriptor.get(), 0, bytes)));
  return path;
}

std::string Workshop::Output() const {
  return ReadFile(PathOf(kLog)).value_or("");
}

std::string Workshop::Excerpt() const {
  const std::string line = absl::StrReplaceAll(
      absl::StripAsciiWhitespace(Output()), {{PathOf(""), ""}, {"\n", "; "}});
  return Printable(line.substr(0, kMostBytesQuoted));
}

absl::Status Workshop::Run(std::vector<std::string> command) const {
  ASSIGN_OR_RETURN(const pid_t pid, Spawn(command, PathOf(kLog)));
  int status = 0;
  while (waitpid(pid, &status, 0) < 0) {
    if (errno != EINTR) return ErrnoStatus(command[0]);
  }
  if (status == 0) return absl::OkStatus();
  const std::string output = Excerpt();
  return absl::InternalError(
      absl::StrCat(command[0], WIFSIGNALED(status) ? " crashed" : " failed",
                   output.empty() ? "" : ": ", output));
}

}  // namespace omprr
