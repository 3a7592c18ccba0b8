#include "replayer/run/device_runner.h"

#include <sys/mman.h>

#include <cstdio>

#include "absl/strings/str_split.h"
#include "base/status_macros.h"
#include "base/text.h"
#include "replayer/run/heap_objects.h"
#include "replayer/run/launch_checks.h"
#include "replayer/run/restore.h"
#include "replayer/run/surroundings.h"
#include "replayer/run/suspect_bytes.h"
#include "replayer/run/thread_count.h"
#include "replayer/run/trace_buffer.h"
#include "replayer/run/verify.h"
#include "runtime/backends.h"

namespace omprr {
namespace {

absl::Status Launch(const StagedLaunch& launch, std::vector<uint64_t> arguments,
                    pb::Run& run) {
  const pb::Plan& plan = launch.plan;
  RETURN_IF_ERROR(launch.device.VaryArithmetic(
      {launch.request.varied_instructions(), launch.request.away_from_zero()}));
  const absl::StatusOr<omp::Execution> execution =
      launch.images[0]->program().Run(
          {.symbol = plan.symbol(),
           .abi_version = plan.abi_version(),
           .clauses = plan.clauses(),
           .parameters = std::move(arguments),
           .thread_state =
               plan.has_thread_state() ? &plan.thread_state() : nullptr});
  std::fflush(nullptr);
  RETURN_IF_ERROR(execution.status());
  run.set_duration_nanoseconds(execution->elapsed.count());
  if (execution->geometry.has_value())
    *run.mutable_geometry() = *execution->geometry;
  const std::string approximate = launch.device.ApproximateInstructions();
  for (const std::string_view name :
       absl::StrSplit(approximate, ',', absl::SkipEmpty()))
    run.add_approximate_instructions(std::string(name));
  // The next image's constructors must not be varied.
  return launch.device.VaryArithmetic({});
}

// To take and free small pages costs more than the rest of a CPU's replay.
void AskForLargePages(const pb::Plan& plan, const LaunchAddresses& addresses) {
  constexpr uint64_t kLargePage = 2 << 20;
  for (int i = 0; i < plan.inputs().regions_size(); ++i) {
    const uint64_t begin = RoundUp(addresses.Of(i), kLargePage);
    const uint64_t end =
        RoundDown(addresses.Of(i) + plan.inputs().regions(i).contents().size(),
                  kLargePage);
    if (begin != 0 && begin < end)
      madvise(PointerTo(begin), end - begin, MADV_HUGEPAGE);
  }
}

pb::Event FailureOf(const absl::Status& status, Device& device) {
  pb::Event event;
  pb::Failure& failure = *event.mutable_failure();
  failure.set_code(status.raw_code());
  failure.set_message(std::string(status.message()));
  if (const std::optional<uint64_t> address = device.FaultAddress())
    failure.set_address(*address);
  failure.set_place(device.FaultPlace());
  return event;
}

}  // namespace

DeviceRunner::DeviceRunner(const pb::Order::Setup& setup, int capture,
                           Device& device, LoadListener on_load)
    : setup_(setup),
      chunks_(capture, setup.capture_path()),
      device_(device),
      on_load_(std::move(on_load)),
      // omprr has refused a value that cannot be read.
      surveyor_({DeviceHashingFromEnvironment().value_or(DeviceHashing::kOff),
                 setup.device(), setup.plugin_directory(),
                 [&device] { return &device; },
                 [](const std::string& text) {
                   std::fprintf(stderr, "omprr: %s\n", Printable(text).c_str());
                 }}) {}

absl::StatusOr<std::vector<LoadedCode*>> DeviceRunner::LoadAll(
    const pb::Plan& plan,
    const std::vector<std::shared_ptr<const pb::Code>>& code) {
  std::vector<LoadedCode*> images;
  for (const std::shared_ptr<const pb::Code>& image : code) {
    ASSIGN_OR_RETURN(images.emplace_back(), Load(image, plan));
  }
  return images;
}

absl::StatusOr<LoadedCode*> DeviceRunner::Load(
    const std::shared_ptr<const pb::Code>& code, const pb::Plan& plan) {
  std::unique_ptr<LoadedCode>& loaded =
      loaded_[{code->id(), plan.like_device().SerializeAsString()}];
  if (loaded != nullptr) return loaded.get();
  ASSIGN_OR_RETURN(
      loaded, LoadedCode::Load(
                  code, device_,
                  plan.has_like_device() ? plan.like_device() : setup_.device(),
                  setup_.process()));
  if (on_load_ != nullptr) on_load_(*loaded);
  return loaded.get();
}

absl::StatusOr<pb::InitialState> DeviceRunner::Probe(const pb::Code& code) {
  ASSIGN_OR_RETURN(LoadedCode * loaded,
                   Load(std::make_shared<pb::Code>(code), pb::Plan()));
  return loaded->State();
}

absl::StatusOr<pb::Event> DeviceRunner::Run(
    const pb::Order::Job& job,
    const std::vector<std::shared_ptr<const pb::Code>>& code,
    const Listener& listener) {
  const pb::Plan& plan = job.plan();
  const pb::Request& request = job.request();
  const bool is_cpu = IsCpu(setup_.device().backend());
  const bool counts_threads = request.count_threads() && is_cpu;
  if (counts_threads)
    StartCountingThreads(plan.inputs().thread_state().teams_size());
  RETURN_IF_ERROR(chunks_.OpenScratch(plan.scratch_path()));
  // A simulator would check the survey's kernels too.
  GpuSurveyor* surveyor = request.has_check() ? nullptr : &surveyor_;
  if (surveyor == nullptr) shelf_.clear();
  ASSIGN_OR_RETURN(const std::vector<LoadedCode*> images, LoadAll(plan, code));
  pb::Event event;
  event.set_loaded(true);
  RETURN_IF_ERROR(listener(event));

  ASSIGN_OR_RETURN(LaunchAddresses addresses,
                   LaunchAddresses::Create(plan, request, images, device_,
                                           is_cpu, std::exchange(shelf_, {})));
  if (job.needs_addresses() && addresses.moved_allocations() > 0) {
    event.set_addresses_taken(true);
    return event;
  }
  // Not for tuning or profiling, since the program's own pages were small.
  if (job.in_fork()) AskForLargePages(plan, addresses);
  const TypeTable types(plan);
  Transfers transfers(device_, is_cpu, surveyor);
  const StagedLaunch launch = {plan,      request, types,   images,
                               addresses, chunks_, device_, transfers};
  ASSIGN_OR_RETURN(const Surroundings surroundings,
                   Surroundings::Prepare(launch));
  ASSIGN_OR_RETURN(const std::unique_ptr<Buffer> trace, PrepareTrace(launch));
  ASSIGN_OR_RETURN(Restored restored, Restore(launch));
  RETURN_IF_ERROR(Substitute(launch));
  ASSIGN_OR_RETURN(const std::unique_ptr<LaunchChecks> checks,
                   LaunchChecks::Start(launch));
  *event.mutable_starting() = std::move(restored.placement);
  RETURN_IF_ERROR(listener(event));

  AdoptHeapObjects(launch);
  pb::Run run;
  const absl::Status launched =
      Launch(launch, std::move(restored.arguments), run);
  if (checks != nullptr) {
    ASSIGN_OR_RETURN(*event.mutable_checks(), checks->Results());
    RETURN_IF_ERROR(listener(event));
  }
  if (!launched.ok()) return FailureOf(launched, device_);
  event.set_returned(true);
  RETURN_IF_ERROR(listener(event));

  if (trace != nullptr) {
    run.mutable_trace()->resize(request.trace().returned_bytes());
    RETURN_IF_ERROR(device_.Read(trace->address(), *run.mutable_trace()));
  }
  RETURN_IF_ERROR(UndoSubstitution(launch));
  RETURN_IF_ERROR(surroundings.Check(run));
  const auto send = [&](std::string_view chunk) {
    if (!request.send_chunks()) return absl::OkStatus();
    event.set_chunk(chunk.data(), chunk.size());
    return listener(event);
  };
  RETURN_IF_ERROR(BindNewObjects(launch));
  RETURN_IF_ERROR(Verify(launch, send, run));
  if (counts_threads) *run.mutable_geometry() = CountedThreads();
  if (surveyor != nullptr && surveyor->is_running())
    shelf_ = addresses.memory().Shelve();
  *event.mutable_run() = std::move(run);
  return event;
}

}  // namespace omprr
