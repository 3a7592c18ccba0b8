#include "replayer/tools/tune.h"

#include <algorithm>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "base/progress.h"
#include "base/status_macros.h"
#include "replayer/plan/launch_selection.h"
#include "replayer/report/history.h"
#include "replayer/tools/ranking.h"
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

void Describe(const Measurement& measurement, pb::Report::Outcome& outcome) {
  *outcome.mutable_judgement() = measurement.judgement;
  if (measurement.geometry.has_value())
    *outcome.mutable_geometry() = *measurement.geometry;
  pb::Report::Configuration& tried = *outcome.mutable_configuration();
  const auto& [teams, threads] = measurement.configuration;
  if (teams.has_value()) tried.set_teams(*teams);
  if (threads.has_value()) tried.set_threads(*threads);
  tried.set_clauses(measurement.configuration.Clauses());
  if (measurement.no_effect.has_value())
    tried.set_no_effect(*measurement.no_effect);
  if (measurement.rank.has_value()) tried.set_rank(*measurement.rank);
  if (measurement.speedup.has_value()) tried.set_speedup(*measurement.speedup);
  tried.set_recommended(measurement.recommended);
  if (!measurement.timing.has_value()) return;
  pb::Report::Timing& timing = *tried.mutable_timing();
  timing.set_least(measurement.timing->least);
  timing.set_lower_quartile(measurement.timing->lower_quartile);
  timing.set_median(measurement.timing->median);
  timing.set_upper_quartile(measurement.timing->upper_quartile);
  timing.set_most(measurement.timing->most);
}

class Tuner {
 public:
  Tuner(Session& session, const HistoryEntry& entry, const pb::Device& device,
        const TuneOptions& options, pb::Report::Row& row)
      : session_(session),
        entry_(entry),
        device_(device),
        options_(options),
        row_(row) {
    row.set_warmup(device.simulated() ? 0 : options.warmup);
    row.set_repetitions(options.repetitions.value_or(
        device.simulated() ? kSimulatedRepetitions : kRepetitions));
  }

  absl::Status Run() {
    ASSIGN_OR_RETURN(const Session::Outcome recorded, Try({}));
    std::vector<Configuration> sweep;
    // Other clauses would not make it prove more.
    if (recorded.rig.has_value() &&
        !recorded.found.dossier.Has(pb::DAMAGED_FILE) &&
        session_.Judge(recorded).verdict() != pb::INCOMPLETE) {
      ASSIGN_OR_RETURN(sweep, ChooseSweep(recorded.rig->plan));
    }
    Progress progress("tuning", sweep.size() + 1);
    RETURN_IF_ERROR(Measure({}, recorded));
    progress.Advance();
    for (const Configuration& configuration : sweep) {
      ASSIGN_OR_RETURN(const Session::Outcome outcome, Try(configuration));
      RETURN_IF_ERROR(Measure(configuration, outcome));
      progress.Advance();
    }
    Rank(measurements_);
    for (const Measurement& measurement : measurements_) {
      pb::Report::Outcome& outcome = *row_.add_outcomes();
      *outcome.mutable_device() = device_;
      Describe(measurement, outcome);
    }
    AddClosingNotes();
    return absl::OkStatus();
  }

 private:
  absl::StatusOr<std::vector<Configuration>> ChooseSweep(const Plan& plan) {
    const SweepLimits limits =
        device_.has_limits() ? LimitsOnGpu(plan) : LimitsOnCpu(plan);
    std::vector<ClauseValue> teams = options_.teams;
    // Clang asks for one team for `target parallel` too, and more would each
    // run the whole region.
    if (const int recorded = plan.message.clauses().teams();
        recorded < 0 || recorded == 1) {
      teams = {std::nullopt};
      row_.add_notes(
          "the kernel has no teams construct, or has num_teams(1), so its "
          "teams were left as they are");
    }
    return PlanSweep(limits, teams, options_.threads);
  }

  SweepLimits LimitsOnCpu(const Plan& plan) {
    inherited_threads_ = plan.message.inputs().thread_state().max_threads();
    const pb::Clauses& clauses = entry_.launch.clauses();
    const bool is_recorded_code = options_.session.code.image.empty();
    const SweepLimits limits = {
        .units = Processors(device_),
        .can_vary_teams = !is_recorded_code || clauses.teams() <= 1,
        .can_vary_threads = !is_recorded_code || clauses.threads() <= 1};
    if (!limits.can_vary_teams || !limits.can_vary_threads) {
      row_.add_notes(
          "on the CPU a clause in the code wins; to vary it, build the kernel "
          "without it and pass that with --image");
    }
    return limits;
  }

  SweepLimits LimitsOnGpu(const Plan& plan) {
    const auto kernel =
        omp::KernelEnvironment::Of(*plan.layout, plan.kernel.symbol());
    const pb::GpuLimits& gpu = device_.limits();
    const int warp = gpu.warp_size();
    if (kernel.mode == omp::KernelEnvironment::Mode::kGeneric)
      main_warp_threads_ = warp;
    int most = gpu.max_threads();
    if (kernel.max_threads > 0 && kernel.max_threads < most) {
      row_.add_notes(absl::StrCat(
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
                              ? plan.message.clauses().trip_count()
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
    if (device_.simulated()) run.repetitions = row_.repetitions();
    return session_.Run(entry_, run);
  }

  absl::Status Measure(const Configuration& configuration,
                       const Session::Outcome& tried) {
    Measurement measurement = {.configuration = configuration,
                               .judgement = session_.Judge(tried)};
    if (const absl::StatusOr<pb::Run>& run = tried.found.attempt.run;
        run.ok()) {
      measurement.geometry = run->geometry();
      measurement.no_effect = WhyNoEffect(configuration, *measurement.geometry);
    }
    if (measurement.is_sound() && !device_.simulated()) {
      RunOptions run = RunOptionsFor(configuration);
      run.repetitions = row_.warmup() + row_.repetitions();
      run.stay_warm = true;
      ASSIGN_OR_RETURN(Session::Outcome timed, session_.Run(entry_, run));
      std::vector<uint64_t>& runs = timed.found.nanoseconds;
      if (pb::Judgement again = session_.Judge(timed);
          Severity(again) > Severity(measurement.judgement))
        measurement.judgement = std::move(again);
      if (measurement.is_sound()) {
        runs.erase(runs.begin(), runs.begin() + row_.warmup());
        measurement.timing = Timing::Of(std::move(runs));
      }
    }
    measurements_.push_back(std::move(measurement));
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
        measurements_.front().geometry;
    if (recorded.has_value() && recorded->blocks() == teams &&
        recorded->threads() == threads) {
      return "the same launch as recorded";
    }
    return std::nullopt;
  }

  void AddClosingNotes() {
    const auto best =
        std::ranges::find_if(measurements_, &Measurement::recommended);
    if (best != measurements_.end() &&
        row_.repetitions() < kFewestRunsForASpread) {
      row_.add_notes(absl::StrCat("with fewer than ", kFewestRunsForASpread,
                                  " repetitions, the ranking may be noise"));
    }
    if (best != measurements_.end() && inherited_threads_ > 0 &&
        best->configuration.threads.value_or(0) > inherited_threads_) {
      row_.add_notes(absl::StrCat(
          "thread_limit is only a bound, so also set OMP_NUM_THREADS=",
          *best->configuration.threads, "; the program had ",
          inherited_threads_));
    }
    for (const std::string& note : session_.differences_in_setup())
      row_.add_notes(note);
  }

  Session& session_;
  const HistoryEntry& entry_;
  const pb::Device& device_;
  const TuneOptions& options_;
  pb::Report::Row& row_;
  int main_warp_threads_ = 0;
  // What the program gave a parallel region on the CPU, if that is known.
  int inherited_threads_ = 0;
  std::vector<Measurement> measurements_;
};

absl::Status TuneLaunch(CaptureReader& capture, const TuneOptions& options,
                        pb::Report& report) {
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
  return Tuner(*session, *entry, device, options,
               AddRow(capture, entry->launch, report))
      .Run();
}

}  // namespace

pb::Report Tune(CaptureReader& capture, const TuneOptions& options) {
  pb::Report report;
  const absl::Status status = TuneLaunch(capture, options, report);
  if (!status.ok()) report.Clear();
  report.set_command(pb::Report::TUNE);
  Conclude(capture, options.session, status, {}, report);
  return report;
}

}  // namespace omprr
