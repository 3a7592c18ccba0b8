#include "replayer/session.h"

#include <algorithm>

#include "absl/algorithm/container.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "base/status_macros.h"
#include "replayer/explain/explanation.h"

namespace omprr {
namespace {

bool IsPoisoned(const LaunchPlan& plan) {
  return std::ranges::any_of(plan.variables, &LaunchPlan::Variable::poisoned);
}

}  // namespace

absl::StatusOr<std::unique_ptr<Session>> Session::Create(
    CaptureReader& capture, const SessionOptions& options) {
  absl::StatusOr<Planner> planner = Planner::Create(capture, options.code);
  if (!planner.ok())
    return absl::InvalidArgumentError(planner.status().message());
  return std::unique_ptr<Session>(
      new Session(capture, options, *std::move(planner)));
}

Session::Session(CaptureReader& capture, const SessionOptions& options,
                 Planner planner)
    : capture_(capture),
      options_(options),
      planner_(std::move(planner)),
      own_backends_(options.plugins),
      devices_(options.plugins,
               options.in_process
                   ? DeviceList::Lister([this](std::string_view backend) {
                       return own_backends_.DevicesOf(backend);
                     })
                   : nullptr) {}

const pb::Device& Session::RecordedDevice(const HistoryEntry& entry) const {
  return capture_.devices()[entry.launch.device_id()];
}

absl::StatusOr<pb::Device> Session::DeviceFor(const HistoryEntry& entry) {
  return options_.device.has_value()
             ? devices_.Select(*options_.device, RecordedDevice(entry))
             : devices_.Like(RecordedDevice(entry));
}

void Session::NoteEffect(const HistoryEntry& entry) {
  if (entry.has_outputs() && entry.completion->bytes_changed() > 0) {
    kernels_with_effect_.insert(entry.launch.kernel_id());
  }
}

absl::Status Session::Prepare(const std::vector<const HistoryEntry*>& entries) {
  for (const HistoryEntry* entry : entries) {
    RETURN_IF_ERROR(DeviceFor(*entry).status());
  }
  // A name that matches nothing would give a pass that proves nothing.
  std::set<std::string> unmatched(options_.code.poison.begin(),
                                  options_.code.poison.end());
  std::set<std::string> names;
  for (const HistoryEntry* entry : entries) {
    if (unmatched.empty()) break;
    ASSIGN_OR_RETURN(const pb::Device device, DeviceFor(*entry));
    const auto plan = planner_.Plan(*entry, device);
    if (!plan.ok()) return absl::OkStatus();  // It will not pass anyway.
    for (const LaunchPlan::Variable& variable : plan->variables) {
      unmatched.erase(variable.name);
      names.insert(variable.name);
    }
  }
  if (unmatched.empty()) return absl::OkStatus();
  return absl::InvalidArgumentError(absl::StrCat(
      "--poison: no selected launch has a variable '", *unmatched.begin(),
      "'; they have: ", absl::StrJoin(names, ", ")));
}

Worker& Session::WorkerFor(const pb::Device& device) {
  std::unique_ptr<Worker>& worker = workers_[DeviceName(device)];
  if (worker == nullptr) {
    worker = options_.in_process
                 ? NewInProcessWorker(capture_, planner_, own_backends_, device)
                 : NewChildWorker(capture_, planner_, options_.plugins, device);
  }
  return *worker;
}

absl::StatusOr<Session::Outcome> Session::Run(const HistoryEntry& entry,
                                              const RunOptions& run) {
  Outcome outcome;
  ASSIGN_OR_RETURN(outcome.device, DeviceFor(entry));
  const pb::Device& device = outcome.device;
  Judgement& judgement = outcome.judgement;
  Policy* policy = options_.code.policy;
  const Policy::Subject subject = {capture_.kernels()[entry.launch.kernel_id()],
                                   device};
  if (const auto reason =
          policy == nullptr ? std::nullopt : policy->Skips(subject)) {
    judgement = {.verdict = pb::SKIPPED, .reason = *reason};
    return outcome;
  }
  planner_.SetClauses(run.teams, run.threads);
  absl::StatusOr<LaunchPlan> planned = planner_.Plan(entry, device);
  if (!planned.ok()) {
    judgement = {.verdict = absl::IsFailedPrecondition(planned.status())
                                ? pb::INCOMPLETE
                                : pb::FAILED,
                 .reason = std::string(planned.status().message()),
                 .damaged = absl::IsDataLoss(planned.status())};
    return outcome;
  }
  const LaunchPlan& plan = outcome.plan.emplace(*std::move(planned));
  judgement = Judge(plan, device, WorkerFor(device),
                    JudgeOptionsFor(entry, device, run));
  CompareSetup(plan, device);
  WeighUnchanged(plan, device, run, judgement);
  AddHints(plan, judgement.differences);
  judgement.expected =
      policy != nullptr &&
      policy->Expects(subject, judgement.verdict, judgement.differences);
  return outcome;
}

JudgeOptions Session::JudgeOptionsFor(const HistoryEntry& entry,
                                      const pb::Device& device,
                                      const RunOptions& run) const {
  const double recorded_seconds =
      entry.completion.has_value()
          ? entry.completion->duration_nanoseconds() / 1e9
          : 0;
  const bool is_slower =
      device.simulated() && !RecordedDevice(entry).simulated();
  JudgeOptions options = {
      .repetitions = run.repetitions,
      .may_investigate = !options_.in_process,
      .timeout =
          std::chrono::duration<double>(options_.timeout_seconds.value_or(
              60 + (is_slower ? 10'000 : 100) * recorded_seconds)),
      .store = run.store};
  pb::Request& request = options.request;
  request.set_relocate(run.relocate);
  if (run.teams.has_value()) request.set_teams(*run.teams);
  if (run.threads.has_value()) request.set_threads(*run.threads);
  request.set_count_threads(run.count_threads);
  request.set_stay_warm(run.stay_warm);
  return options;
}

// Where the inputs already hold the answer, a kernel that does nothing
// passes.
void Session::WeighUnchanged(const LaunchPlan& plan, const pb::Device& device,
                             const RunOptions& run,
                             Judgement& judgement) const {
  const HistoryEntry& entry = *plan.entry;
  if (!judgement.is_verified() || IsPoisoned(plan) ||
      entry.completion->bytes_changed() > 0) {
    return;
  }
  const pb::Device& recorded = RecordedDevice(entry);
  const bool is_as_recorded =
      plan.images[0].code->hash == entry.launch.image_hash() &&
      plan.kernel.symbol() ==
          capture_
              .kernels()[entry.launch.has_substitute_kernel_id()
                             ? entry.launch.substitute_kernel_id()
                             : entry.launch.kernel_id()]
              .symbol() &&
      device.architecture() == recorded.architecture() &&
      device.simulated() == recorded.simulated() && !recorded.imported() &&
      !options_.code.opt_level.has_value() && !run.teams.has_value() &&
      !run.threads.has_value();
  if (is_as_recorded ||
      kernels_with_effect_.contains(entry.launch.kernel_id())) {
    judgement.notes.emplace_back("the launch changed nothing");
    return;
  }
  judgement.verdict = pb::INCOMPLETE;
  judgement.reason =
      "the recorded launch changed nothing, so a kernel that does nothing "
      "would pass; capture one that does with `record --launches`, or scramble "
      "an output with --poison";
}

void Session::CompareSetup(const LaunchPlan& plan, const pb::Device& device) {
  const auto compare = [&](std::string_view what, std::string_view recorded,
                           std::string_view now) {
    if (recorded == now || recorded.empty() || now.empty()) return;
    std::string line = absl::StrCat(what, ": recorded with ", recorded,
                                    ", replayed with ", now);
    if (!absl::c_linear_search(differences_in_setup_, line)) {
      differences_in_setup_.push_back(std::move(line));
    }
  };
  compare("compiler", plan.images[0].recorded->description.compiler,
          plan.images[0].code->description.compiler);
  const pb::Device& recorded = RecordedDevice(*plan.entry);
  compare("device", recorded.name(), device.name());
  if (recorded.backend() != device.backend()) return;
  for (const pb::Device::Fact& old : recorded.facts()) {
    for (const pb::Device::Fact& fact : device.facts()) {
      if (fact.name() == old.name())
        compare(old.name(), old.value(), fact.value());
    }
  }
}

}  // namespace omprr
