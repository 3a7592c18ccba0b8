#include "replayer/run/device_runner.h"

#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <string>
#include <vector>

#include "base/status_macros.h"
#include "replayer/run/launch_run.h"
#include "replayer/run/thread_count.h"

namespace omprr {
namespace {

// These concern tools, messages or the recorded machine, but not results.
constexpr std::string_view kVariablesNotRestored[] = {
    "OMP_TOOL",    "OMP_DISPLAY_", "OMP_DEBUG",     "KMP_SETTINGS",
    "KMP_VERSION", "KMP_AFFINITY", "KMP_HW_SUBSET", "LIBOMP",
};

bool IsRestored(std::string_view assignment) {
  return IsOpenMpVariable(assignment) &&
         std::ranges::none_of(kVariablesNotRestored,
                              [&](std::string_view prefix) {
                                return assignment.starts_with(prefix);
                              });
}

std::optional<int> IfPresent(bool present, int value) {
  return present ? std::optional(value) : std::nullopt;
}

}  // namespace

void AdoptEnvironment(const pb::Process& process, bool keep_tools) {
  std::vector<std::string> own;
  for (char** variable = environ; *variable != nullptr; ++variable) {
    const std::string_view text = *variable;
    if (keep_tools ? IsRestored(text) : IsOpenMpVariable(text))
      own.emplace_back(text.substr(0, text.find('=')));
  }
  for (const std::string& name : own) unsetenv(name.c_str());
  for (const std::string& text : process.environment()) {
    const size_t equals = text.find('=');
    if (equals != std::string::npos && IsRestored(text)) {
      setenv(text.substr(0, equals).c_str(), &text[equals + 1], 1);
    }
  }
  if (!keep_tools) setenv("OMP_TOOL", "disabled", 1);
  setenv("KMP_WARNINGS", "false", 1);
  if (rlimit stack = {}; getrlimit(RLIMIT_STACK, &stack) == 0) {
    stack.rlim_cur = std::clamp<rlim_t>(process.stack_limit(), stack.rlim_cur,
                                        stack.rlim_max);
    setrlimit(RLIMIT_STACK, &stack);
  }
}

absl::StatusOr<omp::Program*> DeviceRunner::Load(
    const LaunchPlan::Image& image, const pb::Device* like_device) {
  std::unique_ptr<omp::Program>& program = programs_[{image.code, like_device}];
  if (program != nullptr) return program.get();
  const auto& environment = capture_.process().environment();
  ASSIGN_OR_RETURN(
      program,
      omp::Program::Load(
          device_,
          {.bytes = image.code->bytes,
           .layout = &image.code->layout,
           .device = like_device == nullptr ? description_ : *like_device,
           .settings =
               omp::Settings::Read({environment.begin(), environment.end()}),
           .module = image.module}));
  if (on_load_ != nullptr) on_load_(program->module(), image.code->layout);
  return program.get();
}

absl::StatusOr<pb::Run> DeviceRunner::Run(const pb::Request& request,
                                          const Listener& listener) {
  planner_.SetClauses(IfPresent(request.has_teams(), request.teams()),
                      IfPresent(request.has_threads(), request.threads()));
  ASSIGN_OR_RETURN(
      LaunchPlan plan,
      planner_.Plan(*capture_.FindLaunch(request.launch()), description_));
  const bool counts_threads =
      request.count_threads() && description_.backend() == "host";
  if (counts_threads)
    StartCountingThreads(plan.inputs.thread_state().teams_size());
  std::vector<omp::Program*> programs;
  for (const LaunchPlan::Image& image : plan.images) {
    ASSIGN_OR_RETURN(programs.emplace_back(), Load(image, plan.like_device));
  }
  pb::Event event;
  event.set_loaded(true);
  RETURN_IF_ERROR(listener(event));

  LaunchRun run(capture_, std::move(plan), request, device_, programs);
  ASSIGN_OR_RETURN(*event.mutable_starting(), run.Restore());
  RETURN_IF_ERROR(listener(event));
  const absl::Status launched = run.Launch();
  std::fflush(nullptr);
  RETURN_IF_ERROR(launched);
  event.set_returned(true);
  RETURN_IF_ERROR(listener(event));

  const auto send = [&](std::string_view chunk) {
    if (!request.send_chunks()) return absl::OkStatus();
    event.set_chunk(chunk.data(), chunk.size());
    return listener(event);
  };
  ASSIGN_OR_RETURN(pb::Run outcome, run.Verify(send));
  if (counts_threads) *outcome.mutable_geometry() = CountedThreads();
  return outcome;
}

}  // namespace omprr
