#include "replayer/compare/runs/runs.h"

#include <unistd.h>

#include <algorithm>
#include <map>

#include "absl/strings/str_cat.h"
#include "base/status_macros.h"
#include "base/text.h"
#include "replayer/compare/runs/job_files.h"
#include "replayer/compare/runs/run_pair.h"
#include "runtime/plugin_loader.h"

namespace omprr {
namespace {

using Paths = std::vector<std::string>;

constexpr char kUsage[] =
    "--runs takes exactly two recordings, or the files of two MPI jobs";

// Each has a rank's file of the first job, then that of the second.
absl::StatusOr<std::vector<Paths>> PairFiles(const Paths& names,
                                             pb::Report& report) {
  Paths paths;
  bool has_job = names.size() > 2;
  for (const std::string& name : names) {
    const Paths ranks = RankFiles(name);
    if (ranks.empty() || access(name.c_str(), F_OK) == 0) {
      paths.push_back(name);
      if (!ranks.empty()) {
        report.add_notes(absl::StrCat(
            name, " is compared, and not the job that wrote ", ranks[0],
            "; to compare that, put %r in place of the rank"));
      }
    } else {
      paths.insert(paths.end(), ranks.begin(), ranks.end());
      has_job = true;
    }
  }
  if (names.size() < 2) return absl::InvalidArgumentError(kUsage);
  if (!has_job) return std::vector<Paths>{paths};
  std::map<uint32_t, Paths> by_rank;
  for (const std::string& path : paths) {
    ASSIGN_OR_RETURN(const auto reader, HistoryReader::Open(path));
    Paths& pair = by_rank[reader->process().rank()];
    if (!reader->process().has_rank() || pair.size() == 2) {
      return absl::InvalidArgumentError(absl::StrCat(
          path,
          reader->process().has_rank() ? ": it is a third file of its rank; "
                                       : ": it has no rank; ",
          kUsage));
    }
    pair.push_back(path);
  }
  std::vector<Paths> pairs;
  for (auto& [rank, pair] : by_rank) {
    if (pair.size() == 2) {
      pairs.push_back(std::move(pair));
    } else {
      report.add_problems(
          absl::StrCat(pair[0], ": the other job has no file of rank ", rank));
    }
  }
  return pairs;
}

absl::Status CheckHasHashes(const CaptureReader& run) {
  if (run.totals().hashed() > 0) return absl::OkStatus();
  RETURN_IF_ERROR(run.damage());
  if (run.totals().host_fallbacks() > 0) {
    return absl::InvalidArgumentError(absl::StrCat(
        run.path(), ": it holds no hashes, and ",
        Counted(run.totals().host_fallbacks(), "launch", "launches"),
        " fell back to the host; record it again with "
        "OMP_TARGET_OFFLOAD=mandatory to learn why"));
  }
  return absl::InvalidArgumentError(absl::StrCat(
      run.path(),
      ": it holds no hashes; record both runs with `omprr record --hashes`"));
}

absl::Status CheckNewMemory(const CaptureReader& a, const CaptureReader& b) {
  const auto is_poisoned = [](const CaptureReader& run) {
    return run.process().new_memory() == pb::Process::POISONED;
  };
  if (is_poisoned(a) == is_poisoned(b)) return absl::OkStatus();
  return absl::InvalidArgumentError(
      absl::StrCat((is_poisoned(a) ? a : b).path(),
                   ": only this run was recorded with --sanitize, so their new "
                   "memory differs; record both with it, or neither"));
}

// The ranks of one job share a column if their devices are alike.
void AddColumns(
    const CaptureReader& run, int side,
    std::map<std::pair<int, std::string>, pb::Report::Column>& columns) {
  for (const pb::Device& device : run.devices()) {
    pb::Report::Column& column = columns[{side, DeviceLabel(device)}];
    column.set_title(DeviceLabel(device));
    *column.mutable_device() = device;
    column.add_files(run.path());
  }
}

}  // namespace

absl::StatusOr<pb::Report> CompareRuns(const Paths& names,
                                       CompareOptions options) {
  pb::Report report;
  report.set_command(pb::Report::COMPARE_RUNS);
  Tally tally;
  std::map<std::pair<int, std::string>, pb::Report::Column> columns;
  ASSIGN_OR_RETURN(const std::vector<Paths> pairs, PairFiles(names, report));
  for (const Paths& pair : pairs) {
    std::deque<ComparedFile> files;
    for (const int side : {0, 1}) {
      RETURN_IF_ERROR(AddFile(pair[side], files, report, tally));
      RETURN_IF_ERROR(CheckHasHashes(*files[side].reader));
      AddColumns(*files[side].reader, side, columns);
    }
    RETURN_IF_ERROR(CheckNewMemory(*files[0].reader, *files[1].reader));
    CompareRunPair(files[0], files[1], options.policy, report, tally);
  }
  // One rank's difference spreads to the others, so the earliest leads.
  std::ranges::sort(report.mutable_launches()->pointer_begin(),
                    report.mutable_launches()->pointer_end(), {},
                    [](const pb::Report::Row* row) {
                      return std::pair(row->index(), row->rank());
                    });
  std::vector<DeviceUse> uses;
  for (const auto& [key, column] : columns) {
    *report.add_columns() = column;
    uses.push_back({column.files(0), &column.device(), true});
  }
  CheckRequirements(uses, options, report);
  // Rules for launches after a divergence have had no chance to match.
  if (report.launches().empty()) {
    for (std::string& note : options.policy.UnusedRules())
      report.add_notes(std::move(note));
  }
  if (!report.problems().empty()) tally.AddProblem();
  report.set_exit_status(tally.exit_status());
  return report;
}

}  // namespace omprr
