#include "replayer/session.h"

#include <algorithm>

#include "absl/algorithm/container.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "base/status_macros.h"
#include "replayer/explain/checks/sanitize.h"
#include "replayer/explain/hints.h"
#include "replayer/verdict/exit_status.h"
#include "replayer/verdict/judge.h"
#include "runtime/backends.h"
#include "runtime/simulated_gpus.h"
#include "runtime/survey/device_hashing.h"

namespace omprr {

absl::StatusOr<std::unique_ptr<Session>> Session::Create(
    CaptureReader& capture, const SessionOptions& options) {
  RETURN_IF_ERROR(DeviceHashingFromEnvironment().status());
  std::unique_ptr<Session> session(new Session(capture, options));
  auto planner = Planner::Create(capture, options.code, session->machine_);
  if (!planner.ok())
    return absl::InvalidArgumentError(planner.status().message());
  session->planner_ = *std::move(planner);
  ChooseSimulatedGpus(session->planner_->Images(), capture.devices(),
                      /*must_reach_host=*/false);
  return session;
}

const pb::Device& Session::RecordedDevice(const HistoryEntry& entry) const {
  return capture_.devices()[entry.launch.device_id()];
}

absl::StatusOr<pb::Device> Session::DeviceFor(const HistoryEntry& entry) {
  // Only there can every check run.
  if (options_.sanitize && options_.plugins.simulate &&
      !options_.device.has_value() && IsCpu(RecordedDevice(entry).backend())) {
    for (const pb::Image& image :
         capture_.modules()[KernelOf(entry).module_id()].images()) {
      if (!IsVendorGpu(image.backend())) continue;
      const auto& devices = machine_.devices().Of(image.backend());
      if (devices.ok() &&
          image.architecture().starts_with(
              devices->front().architecture().substr(
                  0, devices->front().architecture().find(':'))))
        return devices->front();
    }
  }
  return options_.device.has_value()
             ? machine_.devices().Select(*options_.device,
                                         RecordedDevice(entry))
             : machine_.devices().Like(RecordedDevice(entry));
}

void Session::NoteEffect(const HistoryEntry& entry) {
  if (entry.has_outputs() && entry.completion->bytes_changed() > 0) {
    kernels_with_effect_.insert(entry.launch.kernel_id());
  }
}

absl::Status Session::Prepare(const std::vector<const HistoryEntry*>& entries) {
  for (const HistoryEntry* entry : entries)
    RETURN_IF_ERROR(DeviceFor(*entry).status());
  // A name that matches nothing would give a pass that proves nothing.
  std::set<std::string> unmatched(options_.code.poison.begin(),
                                  options_.code.poison.end());
  std::set<std::string> names;
  for (const HistoryEntry* entry : entries) {
    if (unmatched.empty()) break;
    ASSIGN_OR_RETURN(const pb::Device device, DeviceFor(*entry));
    const auto launch = planner_->Describe(*entry, device);
    if (!launch.ok()) return absl::OkStatus();  // It will not pass anyway.
    for (const RecordedLaunch::Variable& variable : launch->variables) {
      unmatched.erase(variable.name);
      names.insert(variable.name);
    }
  }
  if (unmatched.empty()) return absl::OkStatus();
  return absl::InvalidArgumentError(absl::StrCat(
      "--poison: no selected launch has a variable '", *unmatched.begin(),
      "'; they have: ", absl::StrJoin(names, ", ")));
}

absl::StatusOr<Session::Outcome> Session::Run(const HistoryEntry& entry,
                                              const RunOptions& run) {
  Outcome outcome = {.entry = &entry};
  ASSIGN_OR_RETURN(outcome.device, DeviceFor(entry));
  Policy* policy = options_.code.policy;
  if (policy != nullptr) planner_->code().Introduce(KernelOf(entry), *policy);
  if (const auto reason = policy == nullptr ? std::nullopt
                                            : policy->Skips({KernelOf(entry),
                                                             outcome.device})) {
    outcome.found.dossier.Add(pb::SKIPPED_BY_POLICY, *reason);
  } else if (const absl::Status status = Investigate(run, outcome);
             !status.ok()) {
    outcome.found.dossier.AddObstacle(status);
  }
  return outcome;
}

pb::Judgement Session::Judge(const Outcome& outcome) const {
  Policy* policy = options_.code.policy;
  return omprr::Judge(outcome.found.dossier,
                      policy == nullptr ? nullptr
                                        : policy->For({KernelOf(*outcome.entry),
                                                       outcome.device}));
}

absl::Status Session::Investigate(const RunOptions& run, Outcome& outcome) {
  const HistoryEntry& entry = *outcome.entry;
  const pb::Device& device = outcome.device;
  Dossier& dossier = outcome.found.dossier;
  ASSIGN_OR_RETURN(outcome.launch, planner_->Describe(entry, device));
  const RecordedLaunch& launch = *outcome.launch;
  dossier.AddCaveats(entry.caveats());
  // The kernel would only fault.
  if (dossier.Has(pb::UNIFIED_MEMORY) || dossier.Has(pb::MISSING_INPUT))
    return absl::OkStatus();
  ASSIGN_OR_RETURN(outcome.rig,
                   SetUp(outcome, device, {run.teams, run.threads}));
  outcome.found = Rerun(run, outcome);
  if (options_.sanitize)
    Sanitize(capture_, launch, *outcome.rig, outcome.found.attempt, dossier);
  CompareSetup(launch, *outcome.rig);
  NoteUnchanged(run, outcome);
  if (dossier.differences.has_value()) AddHints(*dossier.differences);
  return absl::OkStatus();
}

Investigation Session::Rerun(const RunOptions& run, const Outcome& outcome) {
  const RecordedLaunch& launch = *outcome.launch;
  const pb::Device& device = outcome.device;
  Subject subject = {launch, *outcome.rig};
  std::optional<std::optional<Rig>> spares[3];
  const auto spare = [&](int slot, const auto& devices) {
    if (!spares[slot].has_value())
      spares[slot] = SetUpRecordedBuild(outcome, devices());
    return spares[slot]->has_value() ? &**spares[slot] : nullptr;
  };
  subject.recorded_build = [&] {
    return spare(0, [&] {
      std::vector<pb::Device> devices = machine_.StandIns(launch, device);
      // There, only the code differs.
      if (!outcome.rig->plan.is_recorded_build)
        devices.insert(devices.begin(), device);
      return devices;
    });
  };
  subject.recorded_code = [&] {
    return spare(2, [&] { return DevicesLikeRecorded(launch, device); });
  };
  subject.recorded_simulator = [&] {
    return spare(1, [&] {
      const absl::StatusOr<pb::Device> simulator =
          machine_.simulators().Like(*launch.device);
      return simulator.ok() && !options_.in_process ? std::vector{*simulator}
                                                    : std::vector<pb::Device>();
    });
  };

  RerunOptions reruns = {.repetitions = run.repetitions,
                         .may_investigate = !options_.in_process,
                         .store = run.store};
  reruns.request.set_relocate(run.relocate);
  reruns.request.set_count_threads(run.count_threads);
  reruns.request.set_stay_warm(run.stay_warm);
  return omprr::Investigate(subject, reruns);
}

std::vector<pb::Finding> Session::FindMistakes(const Outcome& outcome) {
  Dossier dossier = outcome.found.dossier;
  if (!options_.sanitize)
    Sanitize(capture_, *outcome.launch, *outcome.rig, outcome.found.attempt,
             dossier);
  return std::move(dossier.findings);
}

absl::StatusOr<Rig> Session::SetUp(const Outcome& outcome,
                                   const pb::Device& device,
                                   const PlanChoice& choice) {
  const RecordedLaunch& launch = *outcome.launch;
  ASSIGN_OR_RETURN(Plan plan, planner_->Make(launch, device, choice));
  if (outcome.derivation != nullptr) outcome.derivation->ApplyTo(plan);
  const HistoryEntry& entry = *launch.entry;
  const double recorded_seconds =
      entry.completion.has_value()
          ? entry.completion->duration_nanoseconds() / 1e9
          : 0;
  const bool is_slower = device.simulated() && !launch.device->simulated();
  return Rig{std::move(plan), device, &machine_.WorkerFor(device),
             std::chrono::duration<double>(options_.timeout_seconds.value_or(
                 60 + (is_slower ? 10'000 : 100) * recorded_seconds))};
}

std::vector<pb::Device> Session::DevicesLikeRecorded(
    const RecordedLaunch& launch, const pb::Device& device) {
  std::vector<pb::Device> devices = machine_.StandIns(launch, device);
  devices.insert(device.backend() == launch.device->backend() ? devices.begin()
                                                              : devices.end(),
                 device);
  return devices;
}

std::optional<Rig> Session::SetUpRecordedBuild(
    const Outcome& outcome, const std::vector<pb::Device>& devices) {
  for (const pb::Device& device : devices) {
    absl::StatusOr<Rig> rig = SetUp(outcome, device, {.recorded_build = true});
    if (rig.ok()) return *std::move(rig);
  }
  return std::nullopt;
}

// Where the inputs already hold the answer, a kernel that does nothing passes.
void Session::NoteUnchanged(const RunOptions& run, Outcome& outcome) {
  const HistoryEntry& entry = *outcome.entry;
  const Plan& plan = outcome.rig->plan;
  Dossier& dossier = outcome.found.dossier;
  if (!dossier.differences.has_value() ||
      entry.completion->bytes_changed() > 0 ||
      absl::c_any_of(plan.message.variables(),
                     [](const auto& v) { return v.poisoned(); })) {
    return;
  }
  const pb::Device& recorded = RecordedDevice(entry);
  const bool is_as_recorded =
      plan.is_recorded_code &&
      outcome.device.architecture() == recorded.architecture() &&
      outcome.device.simulated() == recorded.simulated() &&
      !recorded.imported() && !run.teams.has_value() &&
      !run.threads.has_value();
  if (is_as_recorded ||
      kernels_with_effect_.contains(entry.launch.kernel_id())) {
    if (outcome.found.attempt.matches())
      dossier.Add(pb::REMARK, "the launch changed nothing");
    return;
  }
  const absl::Status derived = TryDerivedInputs(run, outcome);
  if (derived.ok()) {
    return dossier.Add(
        pb::DERIVED_INPUTS,
        "the recorded launch changed nothing, which may be a bug in the "
        "program; it was judged on derived inputs too, with its floating-point "
        "data perturbed");
  }
  dossier.Add(
      pb::NO_EFFECT,
      absl::StrCat(
          "the recorded launch changed nothing, which may be a bug in the "
          "program, and a kernel that does nothing would pass; derived inputs "
          "do not help, because ",
          derived.message(),
          "; capture a launch that does something with `record --launches`, or "
          "scramble "
          "an output with --poison"));
}

absl::Status Session::TryDerivedInputs(const RunOptions& run,
                                       Outcome& outcome) {
  if (options_.in_process)
    return absl::NotFoundError("--in-process runs the kernel only once");
  if (!outcome.found.attempt.is_clean() || IsVoid(outcome.found.dossier))
    return absl::NotFoundError("the launch does not replay as it is");
  const RecordedLaunch& launch = *outcome.launch;
  const pb::Device& recorded = *launch.device;
  std::vector<pb::Device> devices;
  const absl::StatusOr<pb::Device> like =
      (recorded.simulated() ? machine_.simulators() : machine_.devices())
          .Like(recorded);
  // A simulator cannot speak for a card.
  if (like.ok() && like->backend() == recorded.backend() &&
      (recorded.imported() || like->simulated() == recorded.simulated())) {
    devices.push_back(*like);
  }
  if (!outcome.rig->plan.is_recorded_build) devices.push_back(outcome.device);
  const std::optional<Rig> reference = SetUpRecordedBuild(outcome, devices);
  if (!reference.has_value()) {
    return absl::NotFoundError(absl::StrCat(
        "the recorded build needs a device like ", DeviceLabel(recorded)));
  }

  auto derived = std::make_unique<Outcome>(outcome.entry, outcome.device,
                                           launch, outcome.rig);
  pb::Request request;
  request.set_divert(true);
  *request.mutable_anchors() = outcome.found.attempt.request.anchors();
  ASSIGN_OR_RETURN(derived->derivation,
                   DerivedLaunch::Create(capture_, launch, *reference,
                                         outcome.rig->plan, request));
  derived->derivation->ApplyTo(derived->rig->plan);
  derived->found = Rerun({.relocate = run.relocate}, *derived);
  const bool proves_something =
      derived->derivation->has_effect() || !derived->found.attempt.matches();
  AddDerivedEvidence(derived->found.dossier, outcome.found.dossier);
  outcome.derived = std::move(derived);
  return proves_something
             ? absl::OkStatus()
             : absl::NotFoundError("it changes nothing on them either");
}

void Session::CompareSetup(const RecordedLaunch& launch, const Rig& rig) {
  int count = 0;
  const auto compare = [&](std::string_view what, std::string_view recorded,
                           std::string_view now) {
    if (recorded == now || recorded.empty() || now.empty()) return;
    std::string line = absl::StrCat(what, ": recorded with ", recorded,
                                    ", replayed with ", now);
    const std::pair place(launch.entry->launch.index(), count++);
    auto& first =
        differences_in_setup_.try_emplace(std::move(line), place).first->second;
    first = std::min(first, place);
  };
  compare("compiler", rig.plan.recorded_compiler, rig.plan.compiler);
  compare("device", launch.device->name(), rig.device.name());
  if (launch.device->backend() != rig.device.backend()) return;
  for (const pb::Device::Fact& old : launch.device->facts()) {
    for (const pb::Device::Fact& fact : rig.device.facts()) {
      if (fact.name() == old.name())
        compare(old.name(), old.value(), fact.value());
    }
  }
}

std::vector<std::string> Session::differences_in_setup() const {
  std::vector<std::string> lines;
  lines.reserve(differences_in_setup_.size());
  for (const auto& [line, place] : differences_in_setup_) lines.push_back(line);
  std::ranges::sort(lines, {}, [&](const std::string& line) {
    return std::tie(differences_in_setup_.at(line), line);
  });
  return lines;
}

void Conclude(const CaptureReader& capture, const SessionOptions& options,
              const absl::Status& error, Tally tally, pb::Report& report) {
  report.set_total(capture.totals().launches());
  if (!error.ok()) {
    report.set_error(std::string(error.message()));
    if (!absl::IsUnavailable(error) && !absl::IsNotFound(error))
      tally.AddDamage();
  } else if (options.code.policy != nullptr) {
    for (std::string& note : options.code.policy->UnusedRules())
      report.add_notes(std::move(note));
  }
  if (const absl::Status damage = capture.damage(); !damage.ok()) {
    if (error.ok()) report.set_error(std::string(damage.message()));
    tally.AddDamage();
  }
  for (const pb::Report::Row& row : report.launches()) {
    for (const pb::Report::Outcome& outcome : row.outcomes())
      tally.Add(outcome.judgement());
  }
  report.set_exit_status(tally.exit_status());
}

}  // namespace omprr
