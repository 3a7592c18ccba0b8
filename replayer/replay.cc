#include "replayer/replay.h"

#include <memory>

#include "absl/algorithm/container.h"
#include "absl/strings/str_cat.h"
#include "base/progress.h"
#include "base/status_macros.h"
#include "base/text.h"
#include "replayer/explain/explanation.h"
#include "replayer/plan/launch_selection.h"
#include "replayer/result_file.h"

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

}  // namespace

uint64_t ReplayReport::VerifiedCount() const {
  return absl::c_count_if(launches, [](const LaunchReport& launch) {
    return launch.judgement.is_verified();
  });
}

absl::StatusOr<ReplayReport> Replay(CaptureReader& capture,
                                    const ReplayOptions& options) {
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

  ReplayReport report;
  Headlines headlines;
  Progress progress("replaying", selected.size());
  for (const HistoryEntry* entry : selected) {
    ASSIGN_OR_RETURN(Session::Outcome outcome, session->Run(*entry, run));
    if (selected.size() > 1) progress.Advance();
    auto& [device, plan, judgement] = outcome;
    if (plan.has_value()) {
      const std::string recorded = DeviceLabel(session->RecordedDevice(*entry));
      if (const absl::Status read =
              headlines.AddReference(capture, *plan, recorded);
          !read.ok()) {
        judgement = {.verdict = pb::FAILED,
                     .reason = std::string(read.message()),
                     .damaged = true};
      }
      headlines.Add(entry->launch.index(),
                    capture.kernels()[entry->launch.kernel_id()],
                    DeviceLabel(device), judgement.verdict,
                    judgement.is_verified(), judgement.differences);
    }
    if (result != nullptr) {
      RETURN_IF_ERROR(result->Add(*entry, plan.has_value() ? &*plan : nullptr,
                                  device, judgement));
    }
    // Its chunk ids are of no more use, and can be many.
    if (judgement.run.has_value()) judgement.run->clear_outputs();
    report.launches.push_back({entry, std::move(device), std::move(judgement)});
  }
  if (result != nullptr) RETURN_IF_ERROR(result->Commit());
  report.headlines = headlines.sentences();
  report.differences_in_setup = session->differences_in_setup();
  return report;
}

}  // namespace omprr
