#include "replayer/tools/tune.h"

#include <algorithm>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "base/progress.h"
#include "base/status_macros.h"
#include "replayer/plan/launch_selection.h"
#include "runtime/omp/geometry.h"

namespace omprr {
namespace {

constexpr int kRepetitions = 10;
constexpr int kSimulatedRepetitions = 2;
constexpr int kFewestRunsForASpread = 5;

int Processors(const pb::Device& device) {
  int count = 0;
  for (const pb::Device::Fact& fact : device.facts()) {
    if (fact.name() == "processors" && absl::SimpleAtoi(fact.value(), &count))
      return count;
  }
  return 1;
}

class Tuner {
 public:
  Tuner(Session& session, const HistoryEntry& entry, const pb::Device& device,
        const TuneOptions& options)
      : session_(session), entry_(entry), options_(options) {
    report_ = {.entry = &entry,
               .device = device,
               .warmup = device.simulated() ? 0 : options.warmup,
               .repetitions = options.repetitions.value_or(
                   device.simulated() ? kSimulatedRepetitions : kRepetitions)};
  }

  absl::StatusOr<TuneReport> Run() {
    ASSIGN_OR_RETURN(Session::Outcome recorded, Try({}));
    std::vector<Configuration> sweep;
    // Other clauses would not make it prove more.
    if (recorded.plan.has_value() && !recorded.judgement.damaged &&
        recorded.judgement.verdict != pb::INCOMPLETE) {
      ASSIGN_OR_RETURN(sweep, ChooseSweep(*recorded.plan));
    }
    Progress progress("tuning", sweep.size() + 1);
    RETURN_IF_ERROR(Measure({}, std::move(recorded.judgement)));
    progress.Advance();
    for (const Configuration& configuration : sweep) {
      ASSIGN_OR_RETURN(Session::Outcome outcome, Try(configuration));
      RETURN_IF_ERROR(Measure(configuration, std::move(outcome.judgement)));
      progress.Advance();
    }
    Rank(report_.measurements);
    AddClosingNotes();
    return std::move(report_);
  }

 private:
  const pb::Device& device() const { return report_.device; }

  absl::StatusOr<std::vector<Configuration>> ChooseSweep(
      const LaunchPlan& plan) {
    const SweepLimits limits =
        device().has_limits() ? LimitsOnGpu(plan) : LimitsOnCpu(plan);
    std::vector<ClauseValue> teams = options_.teams;
    // Clang asks for one team for `target parallel` too, and more would each
    // run the whole region.
    if (const int recorded = plan.clauses.teams();
        recorded < 0 || recorded == 1) {
      teams = {std::nullopt};
      report_.notes.emplace_back(
          "the kernel has no teams construct, or has num_teams(1), so its "
          "teams were left as they are");
    }
    return PlanSweep(limits, teams, options_.threads);
  }

  SweepLimits LimitsOnCpu(const LaunchPlan& plan) {
    inherited_threads_ = plan.inputs.thread_state().max_threads();
    const pb::Clauses& clauses = entry_.launch.clauses();
    const bool is_recorded_code = options_.session.code.image.empty();
    const SweepLimits limits = {
        .units = Processors(device()),
        .can_vary_teams = !is_recorded_code || clauses.teams() <= 1,
        .can_vary_threads = !is_recorded_code || clauses.threads() <= 1};
    if (!limits.can_vary_teams || !limits.can_vary_threads) {
      report_.notes.emplace_back(
          "on the CPU a clause in the code wins; to vary it, build the kernel "
          "without it and pass that with --image");
    }
    return limits;
  }

  SweepLimits LimitsOnGpu(const LaunchPlan& plan) {
    const auto kernel = omp::KernelEnvironment::Of(plan.images[0].code->layout,
                                                   plan.kernel.symbol());
    const pb::GpuLimits& gpu = device().limits();
    const int warp = gpu.warp_size();
    if (kernel.mode == omp::KernelEnvironment::Mode::kGeneric)
      main_warp_threads_ = warp;
    int most = gpu.max_threads();
    if (kernel.max_threads > 0 && kernel.max_threads < most) {
      report_.notes.push_back(absl::StrCat(
          "the kernel was compiled for at most ", kernel.max_threads,
          " threads; to try more, build it with thread_limit(", most,
          ") and pass that with --image"));
      most = kernel.max_threads;
    }
    return {.units = static_cast<int>(gpu.compute_units()),
            .warp_size = warp,
            .least_threads = warp + main_warp_threads_,
            .most_threads = most,
            // Otherwise each iteration is a whole team's work.
            .trip_count = kernel.mode == omp::KernelEnvironment::Mode::kSpmd
                              ? plan.clauses.trip_count()
                              : 0};
  }

  RunOptions RunOptionsFor(const Configuration& configuration) const {
    RunOptions run = {.teams = configuration.teams};
    // libomptarget adds a warp for a generic kernel's main thread, but a
    // constant thread_limit in the source caps the sum.
    if (configuration.threads.has_value())
      run.threads = std::max(*configuration.threads - main_warp_threads_, 1);
    return run;
  }

  // Learns what the clauses launch, and whether that is right.
  absl::StatusOr<Session::Outcome> Try(const Configuration& configuration) {
    RunOptions run = RunOptionsFor(configuration);
    run.count_threads = true;
    if (device().simulated()) run.repetitions = report_.repetitions;
    return session_.Run(entry_, run);
  }

  absl::Status Measure(const Configuration& configuration, Judgement tried) {
    Measurement measurement = {.configuration = configuration,
                               .judgement = std::move(tried)};
    Judgement& judgement = measurement.judgement;
    if (judgement.run.has_value()) {
      measurement.geometry = judgement.run->geometry();
      measurement.no_effect = WhyNoEffect(configuration, *measurement.geometry);
    }
    if (measurement.is_sound() && !device().simulated()) {
      RunOptions run = RunOptionsFor(configuration);
      run.repetitions = report_.warmup + report_.repetitions;
      run.stay_warm = true;
      ASSIGN_OR_RETURN(Session::Outcome timed, session_.Run(entry_, run));
      std::vector<uint64_t> runs = std::move(timed.judgement.nanoseconds);
      // The worse verdict stands.
      if (timed.judgement.verdict != pb::IDENTICAL)
        judgement = std::move(timed.judgement);
      if (measurement.is_sound()) {
        runs.erase(runs.begin(), runs.begin() + report_.warmup);
        measurement.timing = Timing::Of(std::move(runs));
      }
    }
    // Its chunk ids can be many, and a simulator's times must not get out.
    judgement.run.reset();
    judgement.nanoseconds.clear();
    report_.measurements.push_back(std::move(measurement));
    return absl::OkStatus();
  }

  std::optional<std::string> WhyNoEffect(const Configuration& configuration,
                                         const pb::Geometry& launched) const {
    if (configuration.is_as_recorded()) return std::nullopt;
    const int64_t teams = launched.blocks();
    const int64_t threads = launched.threads();
    if (configuration.teams.has_value() && *configuration.teams != teams)
      return "num_teams was overruled";
    if (configuration.threads.has_value() && *configuration.threads != threads)
      return "thread_limit was overruled";
    const std::optional<pb::Geometry>& recorded =
        report_.measurements.front().geometry;
    if (recorded.has_value() && recorded->blocks() == teams &&
        recorded->threads() == threads) {
      return "the same launch as recorded";
    }
    return std::nullopt;
  }

  void AddClosingNotes() {
    std::vector<std::string>& notes = report_.notes;
    const Measurement* best = report_.Recommended();
    if (best != nullptr && report_.repetitions < kFewestRunsForASpread) {
      notes.push_back(absl::StrCat("with fewer than ", kFewestRunsForASpread,
                                   " repetitions, the ranking may be noise"));
    }
    if (best != nullptr && inherited_threads_ > 0 &&
        best->configuration.threads.value_or(0) > inherited_threads_) {
      notes.push_back(absl::StrCat(
          "thread_limit is only a bound, so also set OMP_NUM_THREADS=",
          *best->configuration.threads, "; the program had ",
          inherited_threads_));
    }
    const std::vector<std::string>& setup = session_.differences_in_setup();
    notes.insert(notes.end(), setup.begin(), setup.end());
  }

  Session& session_;
  const HistoryEntry& entry_;
  const TuneOptions& options_;
  int main_warp_threads_ = 0;
  // What the program gave a parallel region on the CPU, if that is known.
  int inherited_threads_ = 0;
  TuneReport report_;
};

}  // namespace

const Measurement* TuneReport::Recommended() const {
  const auto best =
      std::ranges::find_if(measurements, &Measurement::recommended);
  return best == measurements.end() ? nullptr : &*best;
}

absl::StatusOr<TuneReport> Tune(CaptureReader& capture,
                                const TuneOptions& options) {
  ASSIGN_OR_RETURN(const auto session,
                   Session::Create(capture, options.session));
  ASSIGN_OR_RETURN(const HistoryEntry* entry,
                   FindCapturedLaunch(capture, options.launch));
  if (!entry->has_outputs()) {
    return absl::NotFoundError(absl::StrCat(
        capture.path(), ": nothing to verify: launch ", options.launch,
        " never finished, so there is no output to compare with"));
  }
  RETURN_IF_ERROR(session->Prepare({entry}));
  ASSIGN_OR_RETURN(const pb::Device device, session->DeviceFor(*entry));
  return Tuner(*session, *entry, device, options).Run();
}

}  // namespace omprr
