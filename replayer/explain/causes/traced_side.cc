#include "replayer/explain/causes/traced_side.h"

#include <chrono>

#include "base/status_macros.h"
#include "runtime/backends.h"

namespace omprr {
namespace {

// How much longer a traced kernel may take.
constexpr int kTimeoutFactor = 10;

pb::TraceJob JobFor(const Experiment& experiment) {
  pb::TraceJob job;
  if (!experiment.relaxed.has_value()) return job;
  job.mutable_relaxed()->Assign(experiment.relaxed->begin(),
                                experiment.relaxed->end());
  job.set_hooks_all(false);
  for (size_t site = 0; site < experiment.trace.modes.size(); ++site) {
    if (experiment.trace.modes[site] != 0) job.add_hooked(site);
  }
  return job;
}

}  // namespace

const absl::StatusOr<TracedBuilds::Build>& TracedBuilds::For(const Plan& plan,
                                                             pb::TraceJob job) {
  job.set_kernel(plan.kernel.symbol());
  const auto [build, is_new] =
      builds_.try_emplace({plan.image_hash, job.SerializeAsString()});
  if (is_new) {
    const auto start = std::chrono::steady_clock::now();
    build->second = Make(plan, job);
    nanoseconds_ +=
        std::chrono::nanoseconds(std::chrono::steady_clock::now() - start)
            .count();
  }
  return build->second;
}

absl::StatusOr<TracedBuilds::Build> TracedBuilds::Make(
    const Plan& plan, const pb::TraceJob& job) const {
  const ImageDescription target = DescribeImage(plan.code[0]->bytes());
  ASSIGN_OR_RETURN(TracedCode traced,
                   TraceKernel(*plan.layout, target.backend,
                               target.architecture, job, folder_));
  // Clang 19 fails on some GPU code at the lowest levels.
  const int level = IsCpu(target.backend)
                        ? traced.listing.opt_level()
                        : std::max(traced.listing.opt_level(), 2U);
  ASSIGN_OR_RETURN(auto image,
                   ModuleCode::CompileBitcode(std::move(traced.bitcode),
                                              target.architecture, level));
  return Build{std::move(traced.listing), std::move(image)};
}

absl::StatusOr<std::unique_ptr<TracedSide>> TracedSide::Create(
    std::string name, RigMaker make_rig, pb::Request request,
    TracedBuilds& builds) {
  ASSIGN_OR_RETURN(Rig rig, make_rig({}));
  return std::unique_ptr<TracedSide>(
      new TracedSide(std::move(name), std::move(make_rig), std::move(request),
                     builds, std::move(rig)));
}

const Attempt& TracedSide::Untraced() {
  if (!untraced_.has_value()) untraced_ = rig_.Run(request_);
  return *untraced_;
}

Attempt TracedSide::RunUntracedOnOneThread() {
  const absl::StatusOr<Rig> rig = make_rig_({.teams = 1, .threads = 1});
  return rig.ok() ? rig->Run(request_) : Attempt{.run = rig.status()};
}

absl::StatusOr<Rig> TracedSide::RigFor(const Experiment& experiment) {
  const absl::StatusOr<TracedBuilds::Build>& build =
      builds_.For(rig_.plan, JobFor(experiment));
  RETURN_IF_ERROR(build.status());
  PlanChoice choice = {.traced = build->image.get()};
  if (experiment.is_serial) choice.teams = choice.threads = 1;
  ASSIGN_OR_RETURN(Rig rig, make_rig_(choice));
  rig.timeout *= kTimeoutFactor;
  return rig;
}

Observation TracedSide::Run(const Experiment& experiment) {
  const absl::StatusOr<Rig> rig = RigFor(experiment);
  if (!rig.ok()) return {.attempt = {.run = rig.status()}};
  pb::Request request = request_;
  request.set_schedule(request.schedule() + experiment.schedule);
  *request.mutable_trace() = EncodeTrace(experiment.trace);
  request.mutable_trace()->mutable_modes()->push_back(experiment.is_serial);
  Observation observation = {.attempt = rig->Run(request)};
  observation.attempt.request.clear_trace();
  if (absl::StatusOr<pb::Run>& run = observation.attempt.run; run.ok())
    observation.trace = DecodeTrace(std::move(*run->mutable_trace()),
                                    experiment.trace.modes.size());
  // Each image that a GPU's worker has loaded keeps a heap of its own.
  if (experiment.relaxed.has_value()) rig->worker->Release();
  return observation;
}

}  // namespace omprr
