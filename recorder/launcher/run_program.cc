#include "recorder/launcher/run_program.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <set>

#include "absl/algorithm/container.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "base/file.h"
#include "base/status_macros.h"
#include "recorder/notes.h"
#include "recorder/output_file.h"
#include "recorder/settings.h"

namespace omprr {
namespace {

constexpr int kForwardedSignals[] = {SIGHUP,  SIGINT,  SIGQUIT, SIGTERM,
                                     SIGUSR1, SIGUSR2, SIGALRM};

void AddToList(const char* variable, const std::string& item, bool at_front) {
  const char* old = std::getenv(variable);
  std::string list = item;
  if (old != nullptr && *old != '\0') {
    list =
        at_front ? absl::StrCat(item, ":", old) : absl::StrCat(old, ":", item);
  }
  setenv(variable, list.c_str(), 1);
}

absl::Status PreloadRecorder(const std::string& directory) {
  std::string library = absl::StrCat(directory, "/libomprr.so");
  if (access(library.c_str(), R_OK) != 0) return ErrnoStatus(library);
  if (absl::StrContains(directory, ':')) {
    return absl::FailedPreconditionError(absl::StrCat(
        directory,
        ": a library cannot be preloaded from a path with a colon; "
        "install omprr elsewhere"));
  }
  // LD_PRELOAD splits at spaces too, but LD_LIBRARY_PATH does not.
  if (absl::StrContains(directory, ' ')) {
    AddToList("LD_LIBRARY_PATH", directory, /*at_front=*/true);
    library = "libomprr.so";
  }
  // Last, because a sanitizer's runtime insists on being first.
  AddToList("LD_PRELOAD", library, /*at_front=*/false);
  // Without a preload, the program's own shared AddressSanitizer would be
  // first. The order does not matter, as libomprr.so replaces nothing of
  // libc's.
  AddToList("ASAN_OPTIONS", "verify_asan_link_order=0", /*at_front=*/true);
  return absl::OkStatus();
}

absl::StatusOr<pid_t> Start(const std::vector<std::string>& command,
                            const sigset_t& original_mask) {
  std::vector<char*> words;
  words.reserve(command.size() + 1);
  for (const std::string& word : command) {
    words.push_back(const_cast<char*>(word.c_str()));
  }
  words.push_back(nullptr);
  // A successful exec closes the pipe. A failed one sends its errno.
  int ends[2];
  if (pipe2(ends, O_CLOEXEC) != 0) return ErrnoStatus("pipe");
  const Descriptor failure(ends[0]);
  const pid_t pid = fork();
  if (pid == 0) {
    // Killing `omprr record` must kill the program, as it would without it.
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    sigprocmask(SIG_SETMASK, &original_mask, nullptr);
    execvp(words[0], words.data());
    _exit(write(ends[1], &errno, sizeof(errno)) < 0 ? 126 : 127);
  }
  int error = errno;
  close(ends[1]);
  if (pid > 0 && read(failure.get(), &error, sizeof(error)) <= 0) return pid;
  if (pid > 0) waitpid(pid, nullptr, 0);
  errno = error;
  return ErrnoStatus(absl::StrCat(command[0], ": cannot run"));
}

int WaitAndForward(pid_t pid, const sigset_t& signals) {
  for (int status = 0;;) {
    if (waitpid(pid, &status, WNOHANG) != 0) return status;
    siginfo_t info = {};
    const int signal = sigwaitinfo(&signals, &info);
    // The terminal's own signals reach the program without our help.
    if (signal > 0 && signal != SIGCHLD && info.si_code <= 0) kill(pid, signal);
  }
}

void ReadNotes(std::string_view notes, std::string_view session, pid_t pid,
               ProgramOutcome& run) {
  std::set<std::string_view> stopped;
  for (const std::string_view note :
       absl::StrSplit(notes, '\0', absl::SkipEmpty())) {
    const std::string_view text = note.substr(1);
    switch (static_cast<Note>(note[0])) {
      case Note::kWriting:
        run.captures.emplace_back(text);
        break;
      case Note::kStopped:
        stopped.insert(text);
        break;
      case Note::kNothing:
        if (!absl::c_linear_search(run.explanations, text)) {
          run.explanations.emplace_back(text);
        }
    }
  }
  run.stopped = !stopped.empty();
  std::erase_if(run.captures,
                [&](const auto& path) { return stopped.contains(path); });
  for (const std::string& path : run.captures) {
    // A capture that cannot be closed says so whenever it is read.
    SealCapture(path, session, pid, run.wait_status).IgnoreError();
  }
}

}  // namespace

absl::StatusOr<ProgramOutcome> RunProgram(const RecordOptions& options) {
  RETURN_IF_ERROR(RecorderSettings::FromEnvironment().status());
  RETURN_IF_ERROR(PreloadRecorder(options.library_directory));
  if (options.simulate) {
    AddToList("LD_LIBRARY_PATH", options.library_directory + "/omprr/sim",
              /*at_front=*/true);
  }
  const std::string session = NewSessionName();
  const Descriptor notes(memfd_create(session.c_str(), MFD_CLOEXEC));
  if (!notes.valid()) return ErrnoStatus("memfd_create");
  const std::string notes_path =
      absl::StrCat("/proc/", getpid(), "/fd/", notes.get());
  setenv(kSessionVariable, session.c_str(), 1);
  setenv(kNotesVariable, notes_path.c_str(), 1);

  sigset_t signals;
  sigset_t original_mask;
  sigemptyset(&signals);
  sigaddset(&signals, SIGCHLD);
  for (const int signal : kForwardedSignals) sigaddset(&signals, signal);
  std::signal(SIGCHLD,
              SIG_DFL);  // If it is ignored, there is no status to get.
  sigprocmask(SIG_BLOCK, &signals, &original_mask);
  ASSIGN_OR_RETURN(const pid_t pid, Start(options.command, original_mask));

  ProgramOutcome run = {.wait_status = WaitAndForward(pid, signals)};
  ReadNotes(ReadFile(notes_path).value_or(""), session, pid, run);
  return run;
}

int EndAsProgramDid(int wait_status) {
  if (!WIFSIGNALED(wait_status)) return WEXITSTATUS(wait_status);
  const int signal = WTERMSIG(wait_status);
  const rlimit no_core = {};  // Ours would replace the program's.
  setrlimit(RLIMIT_CORE, &no_core);
  std::signal(signal, SIG_DFL);
  sigset_t only;
  sigemptyset(&only);
  sigaddset(&only, signal);
  sigprocmask(SIG_UNBLOCK, &only, nullptr);
  raise(signal);
  return 128 + signal;
}

}  // namespace omprr
