#include "replayer/worker.h"

#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <map>
#include <string>
#include <vector>

#include "absl/algorithm/container.h"
#include "base/status_macros.h"
#include "replayer/launch_run.h"

namespace omprr {
namespace {

// For starting the driver and running the image's constructors.
constexpr std::chrono::duration<double> kLeastTimeToLoad(120);

// These concern tools, messages or the recorded machine, but not results.
constexpr std::string_view kVariablesNotRestored[] = {
    "OMP_TOOL",    "OMP_DISPLAY_", "OMP_DEBUG",     "KMP_SETTINGS",
    "KMP_VERSION", "KMP_AFFINITY", "KMP_HW_SUBSET", "LIBOMP",
};

// Gives libomp the settings that it had in the recorded process, and no others.
void AdoptEnvironment(const pb::Process& process) {
  std::vector<std::string> own;
  for (char** variable = environ; *variable != nullptr; ++variable) {
    const std::string_view text = *variable;
    if (IsOpenMpVariable(text))
      own.emplace_back(text.substr(0, text.find('=')));
  }
  for (const std::string& name : own) unsetenv(name.c_str());
  for (const std::string& text : process.environment()) {
    const size_t equals = text.find('=');
    if (equals != std::string::npos && IsOpenMpVariable(text) &&
        absl::c_none_of(kVariablesNotRestored, [&](std::string_view prefix) {
          return text.starts_with(prefix);
        })) {
      setenv(text.substr(0, equals).c_str(), &text[equals + 1], 1);
    }
  }
  setenv("OMP_TOOL", "disabled", 1);
  setenv("KMP_WARNINGS", "false", 1);
  if (rlimit stack = {}; getrlimit(RLIMIT_STACK, &stack) == 0) {
    stack.rlim_cur = std::clamp<rlim_t>(process.stack_limit(), stack.rlim_cur,
                                        stack.rlim_max);
    setrlimit(RLIMIT_STACK, &stack);
  }
}

void AdvanceSeed(uint32_t steps) {
  const char* seed = std::getenv("OMPRR_SIM_SEED");
  setenv("OMPRR_SIM_SEED",
         std::to_string(
             steps + std::strtoull(seed == nullptr ? "0" : seed, nullptr, 10))
             .c_str(),
         1);
}

// The child's side. It never returns, so it releases nothing.
class Server {
 public:
  Server(CaptureReader& capture, Planner& planner, const PluginOptions& plugins,
         const pb::Device& description, Channel& channel)
      : capture_(capture),
        planner_(planner),
        plugins_(plugins),
        description_(description),
        channel_(channel) {}

  [[noreturn]] void Serve() {
    AdoptEnvironment(capture_.process());
    for (pb::Request request; channel_.Receive(request).ok();) {
      pb::Event event;
      if (absl::StatusOr<pb::Run> run = Run(request); run.ok()) {
        *event.mutable_run() = *std::move(run);
      } else {
        event.mutable_failure()->set_code(run.status().raw_code());
        event.mutable_failure()->set_message(
            std::string(run.status().message()));
      }
      channel_.Send(event).IgnoreError();
    }
    _exit(0);
  }

 private:
  absl::StatusOr<omp::Program*> Load(const LaunchPlan::Image& image,
                                     const pb::Device* like_device) {
    std::unique_ptr<omp::Program>& program =
        programs_[{image.code, like_device}];
    if (program == nullptr) {
      const auto& environment = capture_.process().environment();
      ASSIGN_OR_RETURN(
          program,
          omp::Program::Load(
              *device_,
              {.bytes = image.code->bytes,
               .layout = &image.code->layout,
               .device = like_device == nullptr ? description_ : *like_device,
               .settings = omp::Settings::Read(
                   {environment.begin(), environment.end()}),
               .module = image.module}));
    }
    return program.get();
  }

  absl::StatusOr<pb::Run> Run(const pb::Request& request) {
    if (device_ == nullptr) {
      ASSIGN_OR_RETURN(backend_, LoadBackend(description_.backend(), plugins_));
      ASSIGN_OR_RETURN(device_, backend_->Open(description_.index()));
    }
    ASSIGN_OR_RETURN(
        LaunchPlan plan,
        planner_.Plan(*capture_.FindLaunch(request.launch()), description_));
    std::vector<omp::Program*> programs;
    for (const LaunchPlan::Image& image : plan.images) {
      ASSIGN_OR_RETURN(programs.emplace_back(), Load(image, plan.like_device));
    }
    pb::Event event;
    event.set_loaded(true);
    RETURN_IF_ERROR(channel_.Send(event));

    LaunchRun run(capture_, std::move(plan), request, *device_, programs);
    ASSIGN_OR_RETURN(*event.mutable_starting(), run.Restore());
    RETURN_IF_ERROR(channel_.Send(event));
    const absl::Status launched = run.Launch();
    std::fflush(nullptr);
    RETURN_IF_ERROR(launched);
    event.set_returned(true);
    RETURN_IF_ERROR(channel_.Send(event));

    return run.Verify([&](std::string_view chunk) {
      if (!request.send_chunks()) return absl::OkStatus();
      event.set_chunk(chunk.data(), chunk.size());
      return channel_.Send(event);
    });
  }

  CaptureReader& capture_;
  Planner& planner_;
  const PluginOptions& plugins_;
  const pb::Device& description_;
  Channel& channel_;
  std::unique_ptr<Backend> backend_;
  std::unique_ptr<Device> device_;
  std::map<std::pair<const ModuleCode::Image*, const pb::Device*>,
           std::unique_ptr<omp::Program>>
      programs_;
};

}  // namespace

Attempt Worker::Run(const pb::Request& request,
                    std::chrono::duration<double> timeout,
                    const ChunkSink& store) {
  Attempt attempt;
  attempt.request = request;
  attempt.run = Converse(attempt, timeout, store);
  if (absl::IsAborted(attempt.run.status())) attempt.death = child_->Stop();
  // A GPU's driver is slow to start, and worth keeping. A CPU kernel can leave
  // anything behind in its process.
  if (!attempt.run.ok() || device_.backend() == "host") child_.reset();
  return attempt;
}

absl::StatusOr<pb::Run> Worker::Converse(Attempt& attempt,
                                         std::chrono::duration<double> timeout,
                                         const ChunkSink& store) {
  // A simulator reads its seed once.
  const uint32_t schedule =
      device_.simulated() ? attempt.request.schedule() : 0;
  if (std::exchange(child_schedule_, schedule) != schedule) child_.reset();
  if (child_ == nullptr) {
    ASSIGN_OR_RETURN(
        child_, ChildProcess::Start([&](Channel& channel) {
          if (schedule != 0) AdvanceSeed(schedule);
          Server(capture_, planner_, plugins_, device_, channel).Serve();
        }));
  }
  RETURN_IF_ERROR(child_->channel().Send(attempt.request));
  for (Timeout limit = std::max(timeout, kLeastTimeToLoad);;) {
    pb::Event event;
    RETURN_IF_ERROR(child_->channel().Receive(event, limit));
    limit.reset();
    if (event.has_starting()) {
      attempt.placement = event.starting();
      limit = timeout;
    } else if (event.has_chunk()) {
      store(event.chunk());
    } else if (event.has_run()) {
      return event.run();
    } else if (event.has_failure()) {
      const auto code = static_cast<absl::StatusCode>(event.failure().code());
      return absl::Status(code == absl::StatusCode::kDataLoss
                              ? code
                              : absl::StatusCode::kInternal,
                          event.failure().message());
    }
  }
}

}  // namespace omprr
