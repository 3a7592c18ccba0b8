#include "replayer/run/fork.h"

#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstdio>

#include "absl/strings/match.h"
#include "base/file.h"

namespace omprr {
namespace {

constexpr int kWorkIsDone = 117;

// An image's constructors may have started threads, which a copy would lack.
bool HasOneThread() {
  return absl::StrContains(ReadFile("/proc/self/status").value_or(""),
                           "\nThreads:\t1\n");
}

}  // namespace

bool RunInFork(absl::FunctionRef<void()> work) {
  if (!HasOneThread()) return false;
  std::fflush(nullptr);
  // Whoever started omprr may have had children reaped unseen.
  std::signal(SIGCHLD, SIG_DFL);
  const pid_t parent = getpid();
  const pid_t child = fork();
  if (child < 0) return false;
  if (child == 0) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (getppid() == parent) work();
    _exit(kWorkIsDone);
  }
  int status = 0;
  TEMP_FAILURE_RETRY(waitpid(child, &status, 0));
  if (WIFSIGNALED(status)) {
    std::signal(WTERMSIG(status), SIG_DFL);
    raise(WTERMSIG(status));
  }
  if (WEXITSTATUS(status) != kWorkIsDone) _exit(WEXITSTATUS(status));
  return true;
}

}  // namespace omprr
