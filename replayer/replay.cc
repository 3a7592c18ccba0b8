#include "replayer/replay.h"

#include <algorithm>
#include <map>
#include <memory>
#include <set>

#include "absl/algorithm/container.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "base/status_macros.h"
#include "base/text.h"
#include "replayer/compare/explanation.h"
#include "replayer/devices.h"
#include "replayer/result_file.h"

namespace omprr {
namespace {

using Entries = std::vector<const HistoryEntry*>;

absl::Status NotCaptured(const CaptureReader& capture,
                         const HistoryEntry& entry) {
  std::string cause =
      absl::StrCat("was not captured; record again with ",
                   FlagsToCapture(capture.kernels()[entry.launch.kernel_id()],
                                  entry.launch.ordinal()));
  if (entry.host_fallback()) {
    cause = "fell back to the host, so it was not captured";
  } else if (capture.process().is_result()) {
    cause = "did not run in the replay that wrote this result";
  }
  return absl::NotFoundError(absl::StrCat(capture.path(),
                                          ": nothing to verify: launch ",
                                          entry.launch.index(), " ", cause));
}

absl::StatusOr<Entries> SelectLaunches(const CaptureReader& capture,
                                       const ReplayOptions& options) {
  for (const uint64_t index : options.launches) {
    const HistoryEntry* entry = capture.FindLaunch(index);
    if (entry == nullptr) {
      RETURN_IF_ERROR(capture.damage());
      return absl::InvalidArgumentError(absl::StrCat(
          capture.path(), " has no launch ", index, "; `omprr list` shows its ",
          Counted(capture.history().size(), "launch", "launches")));
    }
    if (!entry->captured()) return NotCaptured(capture, *entry);
  }
  std::vector<bool> matches;
  for (const pb::Kernel& kernel : capture.kernels()) {
    matches.push_back(options.kernels.Matches(kernel));
  }
  Entries selected;
  const HistoryEntry* uncaptured = nullptr;
  for (const HistoryEntry& entry : capture.history()) {
    if (!matches[entry.launch.kernel_id()] ||
        (!options.launches.empty() &&
         !absl::c_linear_search(options.launches, entry.launch.index()))) {
      continue;
    }
    if (entry.captured()) selected.push_back(&entry);
    if (!entry.captured() && uncaptured == nullptr) uncaptured = &entry;
  }
  if (!selected.empty()) return selected;
  RETURN_IF_ERROR(capture.damage());
  if (uncaptured != nullptr) return NotCaptured(capture, *uncaptured);
  return absl::NotFoundError(absl::StrCat(
      capture.path(), ": nothing to verify: ",
      capture.history().empty()
          ? "it holds no launch"
          : "no launch is selected; `omprr list` shows what it holds"));
}

bool IsPoisoned(const LaunchPlan& plan) {
  return std::ranges::any_of(plan.variables, &LaunchPlan::Variable::poisoned);
}

class Session {
 public:
  Session(CaptureReader& capture, const ReplayOptions& options, Planner planner,
          Entries selected)
      : capture_(capture),
        options_(options),
        planner_(std::move(planner)),
        selected_(std::move(selected)),
        devices_(options.plugins) {
    for (const HistoryEntry* entry : selected_) {
      if (entry->has_outputs() && entry->completion->bytes_changed() > 0) {
        kernels_with_effect_.insert(entry->launch.kernel_id());
      }
    }
    uint64_t position = 0;
    std::erase_if(selected_, [&](const HistoryEntry*) {
      return position++ % options.shard_count != options.shard_index;
    });
  }

  absl::StatusOr<ReplayReport> Run() {
    if (selected_.empty())
      return absl::NotFoundError("nothing to verify: the shard is empty");
    // Whatever can stop the replay does so before any kernel runs.
    for (const HistoryEntry* entry : selected_) {
      RETURN_IF_ERROR(WorkerFor(*entry).status());
    }
    RETURN_IF_ERROR(CheckPoison());
    if (!options_.result_path.empty()) {
      ASSIGN_OR_RETURN(result_,
                       ResultFile::Create(capture_, options_.result_path));
    }
    for (const HistoryEntry* entry : selected_) {
      ASSIGN_OR_RETURN(report_.launches.emplace_back(), RunLaunch(*entry));
    }
    if (result_ != nullptr) RETURN_IF_ERROR(result_->Commit());
    report_.headlines = headlines_.sentences();
    return std::move(report_);
  }

 private:
  const pb::Device& RecordedDevice(const HistoryEntry& entry) const {
    return capture_.devices()[entry.launch.device_id()];
  }

  absl::StatusOr<Worker*> WorkerFor(const HistoryEntry& entry) {
    ASSIGN_OR_RETURN(const pb::Device device,
                     options_.device.has_value()
                         ? devices_.Select(*options_.device)
                         : devices_.Like(RecordedDevice(entry)));
    return &workers_
                .try_emplace(DeviceName(device), capture_, planner_,
                             options_.plugins, device)
                .first->second;
  }

  // A name that matches nothing would give a pass that proves nothing.
  absl::Status CheckPoison() {
    std::set<std::string> unmatched(options_.code.poison.begin(),
                                    options_.code.poison.end());
    std::set<std::string> names;
    for (const HistoryEntry* entry : selected_) {
      if (unmatched.empty()) break;
      ASSIGN_OR_RETURN(const Worker* worker, WorkerFor(*entry));
      const auto plan = planner_.Plan(*entry, worker->device());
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

  absl::StatusOr<LaunchReport> RunLaunch(const HistoryEntry& entry) {
    ASSIGN_OR_RETURN(Worker * worker, WorkerFor(entry));
    LaunchReport report = {&entry, worker->device()};
    Judgement& judgement = report.judgement;
    Policy* policy = options_.code.policy;
    const pb::Kernel& kernel = capture_.kernels()[entry.launch.kernel_id()];
    const std::optional<std::string> skipped =
        policy == nullptr ? std::nullopt
                          : policy->Skips({kernel, report.device});
    const absl::StatusOr<LaunchPlan> plan =
        skipped.has_value() ? absl::CancelledError()
                            : planner_.Plan(entry, report.device);
    if (skipped.has_value()) {
      judgement = {.verdict = pb::SKIPPED, .reason = *skipped};
    } else if (plan.ok()) {
      judgement = Judge(*plan, *worker, JudgeOptionsFor(entry, report.device));
      CompareSetup(*plan, report.device);
      WeighUnchanged(*plan, report.device, judgement);
      AddHints(*plan, judgement.differences);
      judgement.expected =
          policy != nullptr &&
          policy->Expects({kernel, report.device}, judgement.verdict,
                          judgement.differences);
      judgement.damaged |=
          !headlines_
               .AddReference(capture_, *plan,
                             DeviceLabel(RecordedDevice(entry)))
               .ok();
      headlines_.Add(entry.launch.index(), kernel, DeviceLabel(report.device),
                     judgement.verdict, judgement.is_verified(),
                     judgement.differences);
    } else {
      judgement = {.verdict = absl::IsFailedPrecondition(plan.status())
                                  ? pb::INCOMPLETE
                                  : pb::FAILED,
                   .reason = std::string(plan.status().message()),
                   .damaged = absl::IsDataLoss(plan.status())};
    }
    if (result_ != nullptr) {
      RETURN_IF_ERROR(result_->Add(entry, plan.ok() ? &*plan : nullptr,
                                   report.device, judgement));
    }
    // Its chunk ids are of no more use, and can be many.
    if (judgement.run.has_value()) judgement.run->clear_outputs();
    return report;
  }

  JudgeOptions JudgeOptionsFor(const HistoryEntry& entry,
                               const pb::Device& device) {
    const double recorded_seconds =
        entry.completion.has_value()
            ? entry.completion->duration_nanoseconds() / 1e9
            : 0;
    const bool is_slower =
        device.simulated() && !RecordedDevice(entry).simulated();
    JudgeOptions options = {
        .relocate = options_.relocate,
        .repetitions = options_.repetitions,
        .timeout =
            std::chrono::duration<double>(options_.timeout_seconds.value_or(
                60 + (is_slower ? 10'000 : 100) * recorded_seconds))};
    if (result_ != nullptr) {
      options.store = [this](std::string_view chunk) {
        result_->AddChunk(chunk);
      };
    }
    return options;
  }

  // Where the inputs already hold the answer, a kernel that does nothing
  // passes.
  void WeighUnchanged(const LaunchPlan& plan, const pb::Device& device,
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
        device.simulated() == recorded.simulated() &&
        !options_.code.teams.has_value() && !options_.code.threads.has_value();
    if (is_as_recorded ||
        kernels_with_effect_.contains(entry.launch.kernel_id())) {
      judgement.notes.emplace_back("the launch changed nothing");
      return;
    }
    judgement.verdict = pb::INCOMPLETE;
    judgement.reason =
        "the recorded launch changed nothing, so a kernel that does nothing "
        "would pass; replay one that did, or scramble an output with --poison";
  }

  void CompareSetup(const LaunchPlan& plan, const pb::Device& device) {
    const auto compare = [&](std::string_view what, std::string_view recorded,
                             std::string_view now) {
      if (recorded == now || recorded.empty() || now.empty()) return;
      std::string line = absl::StrCat(what, ": recorded with ", recorded,
                                      ", replayed with ", now);
      if (!absl::c_linear_search(report_.differences_in_setup, line)) {
        report_.differences_in_setup.push_back(std::move(line));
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

  CaptureReader& capture_;
  const ReplayOptions& options_;
  Planner planner_;
  Entries selected_;
  DeviceList devices_;
  std::map<std::string, Worker> workers_;
  std::set<uint32_t> kernels_with_effect_;
  std::unique_ptr<ResultFile> result_;
  Headlines headlines_;
  ReplayReport report_;
};

}  // namespace

uint64_t ReplayReport::VerifiedCount() const {
  return absl::c_count_if(launches, [](const LaunchReport& launch) {
    return launch.judgement.is_verified();
  });
}

absl::StatusOr<ReplayReport> Replay(CaptureReader& capture,
                                    const ReplayOptions& options) {
  for (const std::string& input : {capture.path(), options.code.image}) {
    if (IsSameFile(options.result_path, input)) {
      return absl::InvalidArgumentError(absl::StrCat(
          options.result_path,
          ": the result would replace an input; choose another name"));
    }
  }
  absl::StatusOr<Planner> planner = Planner::Create(capture, options.code);
  if (!planner.ok())
    return absl::InvalidArgumentError(planner.status().message());
  ASSIGN_OR_RETURN(Entries selected, SelectLaunches(capture, options));
  return Session(capture, options, *std::move(planner), std::move(selected))
      .Run();
}

}  // namespace omprr
