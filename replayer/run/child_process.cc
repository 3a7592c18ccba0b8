#include "replayer/run/child_process.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstring>
#include <vector>

#include "absl/strings/str_cat.h"
#include "base/status_macros.h"

namespace omprr {
namespace {

// Each pair is a descriptor of ours, and the number that it gets in the child.
absl::StatusOr<pid_t> Spawn(std::vector<std::string> command, int output,
                            const std::vector<std::pair<int, int>>& inherited) {
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  // A kernel's printf must not end up in the JSON.
  posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&actions, output, STDERR_FILENO);
  // Copies with higher numbers, so that putting one in place spoils no other.
  std::vector<Descriptor> copies;
  for (const auto& [ours, theirs] : inherited) {
    copies.emplace_back(fcntl(ours, F_DUPFD_CLOEXEC, kCaptureDescriptor + 1));
    posix_spawn_file_actions_adddup2(&actions, copies.back().get(), theirs);
  }
  std::vector<char*> words;
  for (std::string& word : command) words.push_back(word.data());
  words.push_back(nullptr);
  pid_t pid = 0;
  errno = posix_spawn(&pid, words[0], &actions, nullptr, words.data(), environ);
  const absl::Status status =
      errno == 0 ? absl::OkStatus()
                 : ErrnoStatus(absl::StrCat("cannot start ", command[0]));
  posix_spawn_file_actions_destroy(&actions);
  if (status.ok()) return pid;
  return absl::InternalError(
      absl::StrCat(status.message(), "; check omprr's installation"));
}

// libomp removes this file only in an orderly exit.
void RemoveRegistration(pid_t pid) {
  shm_unlink(
      absl::StrCat("/__KMP_REGISTERED_LIB_", pid, "_", getuid()).c_str());
}

}  // namespace

std::string Death::Describe() const {
  if (signal == 0) return absl::StrCat("exit status ", exit_status);
  if (signal == SIGSEGV && is_protection_fault) {
    return "SIGSEGV from a general protection fault, such as an address "
           "outside the address space or a misaligned vector";
  }
  // glibc has sigabbrev_np only from 2.32.
  constexpr std::string_view kNames[] = {
      "HUP",  "INT",    "QUIT", "ILL",   "TRAP", "ABRT", "BUS",  "FPE",
      "KILL", "USR1",   "SEGV", "USR2",  "PIPE", "ALRM", "TERM", "STKFLT",
      "CHLD", "CONT",   "STOP", "TSTP",  "TTIN", "TTOU", "URG",  "XCPU",
      "XFSZ", "VTALRM", "PROF", "WINCH", "POLL", "PWR",  "SYS"};
  return signal > 0 && signal <= std::ssize(kNames)
             ? absl::StrCat("SIG", kNames[signal - 1])
             : absl::StrCat("signal ", signal);
}

absl::StatusOr<std::unique_ptr<ChildProcess>> ChildProcess::Start(
    const pb::Order::Setup& setup, const Options& options) {
  int ends[2];
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
    return ErrnoStatus("socketpair");
  Descriptor ours(ends[0]);
  const Descriptor theirs(ends[1]);
  if (pipe2(ends, O_CLOEXEC | O_NONBLOCK) != 0) return ErrnoStatus("pipe");
  Descriptor faults(ends[0]);
  const Descriptor fault_writer(ends[1]);

  std::vector<std::pair<int, int>> inherited = {
      {theirs.get(), kChannelDescriptor},
      {fault_writer.get(), kFaultDescriptor}};
  if (options.capture.has_value())
    inherited.emplace_back(*options.capture, kCaptureDescriptor);
  std::vector<std::string> command = {setup.plugin_directory() +
                                      "/bin/omprr-worker"};
  if (options.moves_aside) command.emplace_back(kMoveAsideArgument);
  ASSIGN_OR_RETURN(const pid_t pid,
                   Spawn(std::move(command), options.output, inherited));
  std::unique_ptr<ChildProcess> child(
      new ChildProcess(pid, std::move(ours), std::move(faults)));
  pb::Order order;
  *order.mutable_setup() = setup;
  // If it has died, the wait for its first answer will tell how.
  child->channel().Send(order).IgnoreError();
  return child;
}

ChildProcess::~ChildProcess() {
  if (pid_ != 0) Stop();
}

void ChildProcess::NoteFork(pid_t pid) {
  if (fork_ != 0) RemoveRegistration(fork_);
  fork_ = pid;
}

Death ChildProcess::Stop() {
  const pid_t pid = std::exchange(pid_, 0);
  // A process that is already dying keeps its own status.
  kill(pid, SIGKILL);
  int status = 0;
  TEMP_FAILURE_RETRY(waitpid(pid, &status, 0));
  RemoveRegistration(pid);
  NoteFork(0);

  Death death;
  if (WIFSIGNALED(status)) death.signal = WTERMSIG(status);
  if (WIFEXITED(status)) death.exit_status = WEXITSTATUS(status);
  FaultReport report = {};
  if (read(faults_.get(), &report, sizeof(report)) != sizeof(report))
    return death;
  death.is_protection_fault = report.code == SI_KERNEL;
  // The CPU does not say which address a general protection fault had.
  if (report.code > 0 && !death.is_protection_fault)
    death.address = report.address;
  return death;
}

}  // namespace omprr
