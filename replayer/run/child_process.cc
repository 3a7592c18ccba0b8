#include "replayer/run/child_process.h"

#include <google/protobuf/message_lite.h>
#include <poll.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <climits>
#include <csignal>
#include <cstdio>
#include <cstring>

#include "absl/strings/str_cat.h"
#include "base/bytes.h"
#include "base/status_macros.h"

namespace omprr {
namespace {

struct FaultReport {
  std::atomic<bool> taken;
  int code;
  uint64_t address;
};

FaultReport* fault_report;

void OnFault(int signal, siginfo_t* info, void*) {
  // Of several threads, the first to fault tells the story.
  if (fault_report->taken.exchange(true)) {
    for (;;) pause();
  }
  fault_report->code = info->si_code;
  fault_report->address = AddressOf(info->si_addr);
  std::signal(signal, SIG_DFL);
  raise(signal);
}

void BecomeChild(pid_t parent, void* shared) {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (getppid() != parent) _exit(1);
  // A kernel's printf must not end up in the JSON.
  dup2(STDERR_FILENO, STDOUT_FILENO);
  const rlimit no_core = {};
  setrlimit(RLIMIT_CORE, &no_core);

  fault_report = static_cast<FaultReport*>(shared);
  static char handler_stack[64 << 10];
  const stack_t stack = {.ss_sp = handler_stack,
                         .ss_size = sizeof(handler_stack)};
  sigaltstack(&stack, nullptr);
  struct sigaction action = {};
  action.sa_sigaction = OnFault;
  action.sa_flags = SA_SIGINFO | SA_ONSTACK;
  sigaction(SIGSEGV, &action, nullptr);
  sigaction(SIGBUS, &action, nullptr);
}

absl::Status Gone() { return absl::AbortedError("the other process has gone"); }

}  // namespace

absl::Status Channel::Send(const google::protobuf::MessageLite& message) {
  const std::string frame =
      absl::StrCat(AsBytes(static_cast<uint32_t>(message.ByteSizeLong())),
                   message.SerializeAsString());
  for (std::string_view rest = frame; !rest.empty();) {
    const ssize_t sent =
        send(socket_.get(), rest.data(), rest.size(), MSG_NOSIGNAL);
    if (sent < 0 && errno != EINTR) return Gone();
    if (sent > 0) rest.remove_prefix(sent);
  }
  return absl::OkStatus();
}

absl::Status Channel::ReceiveBytes(std::span<char> bytes) {
  while (!bytes.empty()) {
    const ssize_t count = recv(socket_.get(), bytes.data(), bytes.size(), 0);
    if (count == 0 || (count < 0 && errno != EINTR)) return Gone();
    if (count > 0) bytes = bytes.subspan(count);
  }
  return absl::OkStatus();
}

absl::Status Channel::Receive(google::protobuf::MessageLite& message,
                              Timeout timeout) {
  if (timeout.has_value()) {
    pollfd readable = {.fd = socket_.get(), .events = POLLIN};
    const int milliseconds = static_cast<int>(
        std::clamp(timeout->count() * 1000, 1.0, double{INT_MAX}));
    if (TEMP_FAILURE_RETRY(poll(&readable, 1, milliseconds)) == 0) {
      return absl::DeadlineExceededError("no answer in time");
    }
  }
  char size[sizeof(uint32_t)];
  RETURN_IF_ERROR(ReceiveBytes(size));
  std::string bytes(Load<uint32_t>(size), '\0');
  RETURN_IF_ERROR(ReceiveBytes(bytes));
  return message.ParseFromString(bytes) ? absl::OkStatus() : Gone();
}

std::string Death::Describe() const {
  if (signal == 0) return absl::StrCat("exit status ", exit_status);
  if (signal == SIGSEGV && is_protection_fault) {
    return "SIGSEGV from a general protection fault, such as an address "
           "outside the address space or a misaligned vector";
  }
  const char* name = sigabbrev_np(signal);
  return name == nullptr ? absl::StrCat("signal ", signal)
                         : absl::StrCat("SIG", name);
}

absl::StatusOr<std::unique_ptr<ChildProcess>> ChildProcess::Start(
    const std::function<void(Channel&)>& body) {
  int sockets[2];
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, sockets) != 0) {
    return ErrnoStatus("socketpair");
  }
  Descriptor ours(sockets[0]);
  Descriptor theirs(sockets[1]);
  void* shared = mmap(nullptr, kPageSize, PROT_READ | PROT_WRITE,
                      MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (shared == MAP_FAILED) return ErrnoStatus("mmap");
  std::unique_ptr<ChildProcess> child(new ChildProcess());
  child->shared_ = shared;

  std::fflush(nullptr);  // Or the child would print it again.
  const pid_t parent = getpid();
  const pid_t pid = fork();
  if (pid < 0) return ErrnoStatus("fork");
  if (pid == 0) {
    close(ours.Release());
    BecomeChild(parent, shared);
    Channel channel(std::move(theirs));
    body(channel);
    // An image's destructors would meet the pointers of the recorded process.
    _exit(0);
  }
  child->pid_ = pid;
  child->channel_.emplace(std::move(ours));
  return child;
}

ChildProcess::~ChildProcess() {
  if (pid_ != 0) Stop();
  munmap(shared_, kPageSize);
}

Death ChildProcess::Stop() {
  const pid_t pid = std::exchange(pid_, 0);
  // A process that is already dying keeps its own status.
  kill(pid, SIGKILL);
  int status = 0;
  TEMP_FAILURE_RETRY(waitpid(pid, &status, 0));
  // libomp removes this file only in an orderly exit.
  shm_unlink(
      absl::StrCat("/__KMP_REGISTERED_LIB_", pid, "_", getuid()).c_str());

  Death death;
  if (WIFSIGNALED(status)) death.signal = WTERMSIG(status);
  if (WIFEXITED(status)) death.exit_status = WEXITSTATUS(status);
  const auto* report = static_cast<const FaultReport*>(shared_);
  death.is_protection_fault = report->code == SI_KERNEL;
  // The CPU does not say which address a general protection fault had.
  if (report->code > 0 && !death.is_protection_fault) {
    death.address = report->address;
  }
  return death;
}

}  // namespace omprr
