// omprr-worker: holds one device, and runs what omprr sends it. It is a program
// of its own so that a kernel's wild pointer finds nothing of omprr's to hit.

#include <fcntl.h>
#include <pthread.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <unistd.h>

#include <atomic>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <string>

#include "base/bytes.h"
#include "base/progress.h"
#include "base/status_macros.h"
#include "replayer/run/channel.h"
#include "replayer/run/device_runner.h"
#include "replayer/run/environment.h"
#include "replayer/run/fork.h"
#include "runtime/plugin_loader.h"

namespace omprr {
namespace {

void OnFault(int signal, siginfo_t* info, void*) {
  // Of several threads, the first to fault tells the story.
  static std::atomic<bool> is_taken;
  if (is_taken.exchange(true)) {
    for (;;) pause();
  }
  const FaultReport report = {info->si_code, AddressOf(info->si_addr)};
  std::ignore = write(kFaultDescriptor, &report, sizeof(report));
  std::signal(signal, SIG_DFL);
  raise(signal);
}

void ReportFaults() {
  const rlimit no_core = {};
  setrlimit(RLIMIT_CORE, &no_core);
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

// Without ASLR, the libraries would lie where the recorded program had its
// large arrays. Linux maps them below the room for the stack, so this starts
// the worker again with much more room, and tells it the limit to go back to.
void MoveAside(char* program) {
  constexpr rlim_t kRoom = rlim_t{64} << 30;
  rlimit stack = {};
  if (getrlimit(RLIMIT_STACK, &stack) != 0 || stack.rlim_cur >= kRoom) return;
  const rlimit wide = {std::min(kRoom, stack.rlim_max), stack.rlim_max};
  setrlimit(RLIMIT_STACK, &wide);
  execl(program, program, std::to_string(stack.rlim_cur).c_str(), nullptr);
  setrlimit(RLIMIT_STACK, &stack);
}

void RestoreStackLimit(rlim_t limit) {
  rlimit stack = {};
  getrlimit(RLIMIT_STACK, &stack);
  stack.rlim_cur = limit;
  setrlimit(RLIMIT_STACK, &stack);
  // glibc took the size of new threads' stacks from the wide limit.
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, limit);
  pthread_setattr_default_np(&attributes);
}

void AdvanceSeed(uint32_t steps) {
  const char* seed = std::getenv("OMPRR_SIM_SEED");
  const uint64_t base =
      std::strtoull(seed == nullptr ? "0" : seed, nullptr, 10);
  setenv("OMPRR_SIM_SEED", std::to_string(base + steps).c_str(), 1);
}

class Server {
 public:
  Server(Channel& channel, const pb::Order::Setup& setup)
      : channel_(channel), setup_(setup) {
    if (setup.schedule() != 0) AdvanceSeed(setup.schedule());
    if (setup.has_process())
      AdoptEnvironment(setup.process(), /*keep_tools=*/false);
    if (setup.shares_processors()) setenv("KMP_BLOCKTIME", "0", /*replace=*/0);
  }

  void Serve(pb::Order& order) {
    if (order.has_code()) {
      const uint32_t id = order.code().id();
      code_[id].reset(order.release_code());
      return;
    }
    if (order.job().in_fork() && LoadFor(order.job()).ok() && RunInFork([&] {
          pb::Event event;
          event.set_forked(getpid());
          channel_.Send(event).IgnoreError();
          Reply(order);
        })) {
      pb::Event event;
      event.set_fork_ended(true);
      channel_.Send(event).IgnoreError();
    } else {
      Reply(order);
    }
  }

 private:
  void Reply(const pb::Order& order) {
    absl::StatusOr<pb::Event> answer = Answer(order);
    if (!answer.ok()) {
      pb::Failure failure;
      failure.set_code(answer.status().raw_code());
      failure.set_message(std::string(answer.status().message()));
      *answer.emplace().mutable_failure() = std::move(failure);
    }
    channel_.Send(*answer).IgnoreError();
  }

  PluginOptions plugins() const {
    return {setup_.plugin_directory(), setup_.simulate()};
  }

  absl::Status OpenDevice() {
    if (runner_.has_value()) return absl::OkStatus();
    const DevicePath path = PathTo(setup_.device());
    ASSIGN_OR_RETURN(backend_, LoadBackend(path.backend, plugins()));
    ASSIGN_OR_RETURN(device_, backend_->Open(path.index));
    runner_.emplace(setup_, kCaptureDescriptor, *device_);
    return absl::OkStatus();
  }

  std::vector<std::shared_ptr<const pb::Code>> CodeOf(
      const pb::Order::Job& job) const {
    std::vector<std::shared_ptr<const pb::Code>> code;
    for (const pb::Plan::Image& image : job.plan().images())
      code.push_back(code_.at(image.code_id()));
    return code;
  }

  absl::Status LoadFor(const pb::Order::Job& job) {
    RETURN_IF_ERROR(OpenDevice());
    return runner_->LoadAll(job.plan(), CodeOf(job)).status();
  }

  absl::StatusOr<pb::Event> Answer(const pb::Order& order) {
    pb::Event event;
    if (order.has_backend()) {
      ASSIGN_OR_RETURN(backend_, LoadBackend(order.backend(), plugins()));
      event.mutable_devices()->mutable_devices()->Assign(
          backend_->devices().begin(), backend_->devices().end());
      return event;
    }
    RETURN_IF_ERROR(OpenDevice());
    if (order.has_probe()) {
      ASSIGN_OR_RETURN(*event.mutable_initial_state(),
                       runner_->Probe(order.probe()));
      return event;
    }
    return runner_->Run(
        order.job(), CodeOf(order.job()),
        [&](const pb::Event& step) { return channel_.Send(step); });
  }

  Channel& channel_;
  const pb::Order::Setup& setup_;
  std::map<uint32_t, std::shared_ptr<const pb::Code>> code_;
  std::unique_ptr<Backend> backend_;
  std::unique_ptr<Device> device_;
  std::optional<DeviceRunner> runner_;
};

}  // namespace
}  // namespace omprr

int main(int argc, char** argv) {
  using namespace omprr;
  if (argc > 1 && std::string_view(argv[1]) == kMoveAsideArgument) {
    MoveAside(argv[0]);
  } else if (argc > 1) {
    RestoreStackLimit(std::strtoull(argv[1], nullptr, 10));
  }
  // Should omprr have gone already, the channel is closed.
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  for (const int inherited :
       {kChannelDescriptor, kFaultDescriptor, kCaptureDescriptor})
    fcntl(inherited, F_SETFD, FD_CLOEXEC);
  Channel channel{Descriptor(kChannelDescriptor)};
  pb::Order first;
  if (!channel.Receive(first).ok() || !first.has_setup()) {
    std::fputs("omprr-worker is started by `omprr replay`\n", stderr);
    return 2;
  }
  ReportFaults();
  Progress::Enable();
  Server server(channel, first.setup());
  for (pb::Order order; channel.Receive(order).ok();) server.Serve(order);
  // An image's destructors would meet the pointers of the recorded process.
  _exit(0);
}
