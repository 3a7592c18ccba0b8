#include "replayer/replay.h"

#include <algorithm>
#include <cstdio>
#include <memory>
#include <set>

#include "absl/strings/str_cat.h"
#include "base/file.h"
#include "base/ordered_jobs.h"
#include "base/processors.h"
#include "base/progress.h"
#include "base/status_macros.h"
#include "base/text.h"
#include "replayer/explain/checks/sanitize.h"
#include "replayer/explain/headlines.h"
#include "replayer/explainer.h"
#include "replayer/job_count.h"
#include "replayer/plan/launch_selection.h"
#include "replayer/report/history.h"
#include "replayer/result_file.h"
#include "replayer/run/lane.h"
#include "replayer/verdict/judge.h"

namespace omprr {
namespace {

using Entries = std::vector<const HistoryEntry*>;

absl::StatusOr<Entries> PrepareLaunches(const CaptureReader& capture,
                                        const ReplayOptions& options,
                                        Session& session) {
  ASSIGN_OR_RETURN(Entries selected,
                   SelectLaunches(capture, options.launches, options.kernels));
  for (const HistoryEntry* entry : selected) session.NoteEffect(*entry);
  uint64_t position = 0;
  std::erase_if(selected, [&](const HistoryEntry*) {
    return position++ % options.shard_count != options.shard_index;
  });
  if (selected.empty())
    return absl::NotFoundError("nothing to verify: the shard is empty");
  // A CPU kernel can leave anything behind for the next.
  if (options.session.in_process && selected.size() > 1) {
    return absl::InvalidArgumentError(absl::StrCat(
        capture.path(), ": --in-process runs one launch, but ",
        Grouped(selected.size()), " are selected; choose one, as in --launch ",
        selected[0]->launch.index()));
  }
  RETURN_IF_ERROR(session.Prepare(selected));
  return selected;
}

uint64_t CountJobs(const ReplayOptions& options, const Entries& selected,
                   Session& session) {
  if (options.jobs.has_value())
    return std::min<uint64_t>(*options.jobs, selected.size());
  // An explanation goes on with its launch's workers, and a check needs many
  // times its launch's memory. Repetitions look for races, in threads that are
  // to run side by side.
  if (options.explains || options.session.sanitize ||
      options.run.repetitions > 1)
    return 1;
  uint64_t largest = 0;
  for (const HistoryEntry* entry : selected) {
    // A card's memory and time are not ours to share out.
    const absl::StatusOr<pb::Device> device = session.DeviceFor(*entry);
    if (!device.ok() || (!IsCpu(device->backend()) && !device->simulated()))
      return 1;
    largest = std::max(largest, entry->launch.bytes_read());
  }
  return std::min(selected.size(), DefaultJobCount(UsableProcessors(),
                                                   AvailableMemory(), largest));
}

// `take` gets the outcomes in the order of `selected`, however many jobs run
// them.
absl::Status RunAll(Session& session, const Entries& selected,
                    const RunOptions& run, uint64_t job_count,
                    absl::FunctionRef<absl::Status(Session::Outcome&)> take) {
  OrderedJobs jobs(selected.size());
  std::shared_mutex processors;
  return jobs.Run(job_count, [&] {
    std::optional<Lane> lane;
    if (job_count > 1) lane.emplace(jobs.mutex(), processors);
    jobs.Work([&](size_t item) -> OrderedJobs::Finish {
      const auto outcome = std::make_shared<absl::StatusOr<Session::Outcome>>(
          session.Run(*selected[item], run));
      return [take, outcome,
              printed = lane.has_value() ? lane->TakeOutput() : ""] {
        std::fwrite(printed.data(), 1, printed.size(), stderr);
        return outcome->ok() ? take(**outcome) : outcome->status();
      };
    });
  });
}

void Summarise(const Session::Outcome& outcome, pb::Report::Outcome& summary) {
  *summary.mutable_device() = outcome.device;
  const Attempt& attempt = outcome.found.attempt;
  summary.set_guessed_pointers(outcome.found.guessed_pointers);
  if (attempt.placement.has_value())
    summary.set_moved_allocations(attempt.placement->moved_allocations());
  if (!attempt.run.ok()) return;
  summary.set_nanoseconds(attempt.run->duration_nanoseconds());
  if (attempt.run->has_geometry())
    *summary.mutable_geometry() = attempt.run->geometry();
  *summary.mutable_approximate_instructions() =
      attempt.run->approximate_instructions();
}

// What a reader might take to have been checked.
void AddRemarks(const CaptureReader& capture, const ReplayOptions& options,
                pb::Report& report) {
  std::set<std::string> remarks;
  for (const pb::Report::Row& row : report.launches()) {
    const pb::Report::Outcome& outcome = row.outcomes(0);
    if (options.session.sanitize) {
      for (std::string& sentence : ChecksLeftOut(capture, outcome.device()))
        remarks.insert(std::move(sentence));
    } else if (outcome.device().simulated() && options.run.repetitions == 1 &&
               IsVerified(outcome.judgement())) {
      remarks.insert(
          "only one schedule of the threads was simulated, so a race can go "
          "unseen; --sanitize looks for races");
    }
  }
  report.mutable_remarks()->Assign(remarks.begin(), remarks.end());
  report.set_was_sanitized(options.session.sanitize);
}

absl::Status ReplayLaunches(CaptureReader& capture,
                            const ReplayOptions& options, pb::Report& report) {
  for (const std::string& input :
       {capture.path(), options.session.code.image}) {
    if (IsSameFile(options.result_path, input)) {
      return absl::InvalidArgumentError(absl::StrCat(
          options.result_path,
          ": the result would replace an input; choose another name"));
    }
  }
  ASSIGN_OR_RETURN(const auto session,
                   Session::Create(capture, options.session));
  ASSIGN_OR_RETURN(const Entries selected,
                   PrepareLaunches(capture, options, *session));
  RunOptions run = options.run;
  std::unique_ptr<ResultFile> result;
  if (!options.result_path.empty()) {
    ASSIGN_OR_RETURN(result, ResultFile::Create(capture, options.result_path));
    run.store = [&](std::string_view chunk) { result->AddChunk(chunk); };
  }

  Explainer explainer(*session, options.session.plugins.directory + "/explain");
  Headlines headlines;
  Progress progress(options.explains ? "explaining" : "replaying",
                    selected.size());
  const auto take = [&](Session::Outcome& outcome) {
    if (selected.size() > 1) progress.Advance();
    // A launch that failed early may not have met the damage in its memory.
    absl::Status read;
    if (outcome.rig.has_value()) {
      read = headlines.AddReference(capture, *outcome.launch,
                                    DeviceLabel(*outcome.launch->device));
    }
    if (result != nullptr) read.Update(result->CopyMemoryOf(outcome));
    if (!read.ok())
      outcome.found.dossier.Add(pb::DAMAGED_FILE, std::string(read.message()));

    pb::Report::Row& row = AddRow(capture, outcome.entry->launch, report);
    pb::Report::Outcome& summary = *row.add_outcomes();
    Summarise(outcome, summary);
    const pb::Judgement& judgement = *summary.mutable_judgement() =
        session->Judge(outcome);
    report.set_verified(report.verified() + IsVerified(judgement));
    headlines.Add(row.index(), row.kernel(), DeviceLabel(outcome.device),
                  judgement);
    if (options.explains && outcome.rig.has_value() && read.ok()) {
      ASSIGN_OR_RETURN(const auto non_finite,
                       FindRecordedNonFinite(capture, *outcome.launch));
      explainer.Explain(outcome, non_finite.has_value(), summary);
    }
    return result == nullptr ? absl::OkStatus()
                             : result->Add(outcome, judgement);
  };
  RETURN_IF_ERROR(RunAll(*session, selected, run,
                         CountJobs(options, selected, *session), take));
  if (result != nullptr) RETURN_IF_ERROR(result->Commit());
  if (options.explains) explainer.AddTo(report);
  if (!options.policy_path.empty()) {
    const PolicyWriter& policy = explainer.policy();
    // The explanations have taken long, and must not be lost with it.
    const absl::Status written =
        WriteWholeFile(options.policy_path, policy.Text());
    if (written.ok()) {
      report.add_notes(absl::StrCat("wrote ", options.policy_path, ": ",
                                    Counted(policy.size(), "rule")));
    } else {
      report.add_problems(std::string(written.message()));
    }
  }
  headlines.AddTo(report);
  AddRemarks(capture, options, report);
  for (const std::string& difference : session->differences_in_setup())
    report.add_differences_in_setup(difference);
  return absl::OkStatus();
}

}  // namespace

pb::Report Replay(CaptureReader& capture, const ReplayOptions& options) {
  pb::Report report;
  const absl::Status status = ReplayLaunches(capture, options, report);
  if (!status.ok()) report.Clear();
  report.set_command(options.explains ? pb::Report::EXPLAIN
                                      : pb::Report::REPLAY);
  report.set_host_fallbacks(capture.totals().host_fallbacks());
  report.set_recorded_on_simulator(
      std::ranges::any_of(capture.devices(), &pb::Device::simulated));
  Tally tally;
  if (!report.problems().empty()) tally.AddDamage();
  if (const absl::Status ended = capture.CheckEnded(); !ended.ok()) {
    report.set_error(std::string(ended.message()));
    // Launches that were asked for by number cannot be among the missing ones.
    if (options.launches.empty()) tally.AddProblem();
  }
  Conclude(capture, options.session, status, tally, report);
  return report;
}

}  // namespace omprr
