#include "replayer/compare/compare.h"

#include <algorithm>
#include <set>

#include "absl/strings/str_cat.h"
#include "base/progress.h"
#include "base/status_macros.h"
#include "replayer/compare/launch_pair.h"
#include "replayer/explain/headlines.h"
#include "replayer/report/history.h"
#include "replayer/verdict/judge.h"

namespace omprr {
namespace {

// Empty if every file that should have the launch has it whole.
std::string Loss(uint64_t index, const ComparedSide& side) {
  for (const ComparedFile* file : side.files) {
    if (file->reader->losses().HasLaunch(index)) {
      return absl::StrCat("it is damaged in ", file->reader->path());
    }
  }
  return "";
}

const Located* Find(uint64_t index, const ComparedSide& side) {
  const auto found = side.launches.find(index);
  return found == side.launches.end() ? nullptr : &found->second;
}

absl::StatusOr<Dossier> CompareCell(const pb::Report::Row& row,
                                    const ComparedSide& reference,
                                    const ComparedSide& other, Policy& policy) {
  Dossier dossier;
  if (const auto reason = policy.Skips({row.kernel(), other.column.device()}))
    dossier.Add(pb::SKIPPED_BY_POLICY, *reason);
  for (const ComparedSide* side : {&other, &reference}) {
    if (!dossier.evidence().empty()) break;
    if (const std::string loss = Loss(row.index(), *side); !loss.empty())
      dossier.Add(pb::DAMAGED_FILE, loss);
  }
  for (const ComparedSide* side : {&other, &reference}) {
    if (dossier.evidence().empty() && Find(row.index(), *side) == nullptr)
      dossier.Add(pb::MISSING_LAUNCH,
                  "it is missing from " + side->column.files(0));
  }
  if (!dossier.evidence().empty()) return dossier;
  return CompareLaunch(*Find(row.index(), reference), *Find(row.index(), other),
                       policy);
}

absl::Status CompareRow(uint64_t index, const std::vector<ComparedSide>& sides,
                        Policy& policy, Headlines& headlines,
                        pb::Report& report) {
  const Located& any =
      *Find(index, *std::ranges::find_if(sides, [&](const ComparedSide& side) {
              return Find(index, side) != nullptr;
            }));
  pb::Report::Row& row = AddRow(any.reader(), any.entry().launch, report);
  any.file->code.Introduce(row.kernel(), policy);
  if (const Located* reference = Find(index, sides[0]);
      reference != nullptr && Loss(index, sides[0]).empty() &&
      reference->entry().has_outputs()) {
    ASSIGN_OR_RETURN(const RecordedLaunch launch,
                     RecordedLaunch::Read(
                         reference->file->code, reference->entry(),
                         {.policy = &policy, .device = &reference->device()}));
    RETURN_IF_ERROR(headlines.AddReference(reference->reader(), launch,
                                           sides[0].column.title()));
  }
  bool is_compared = false;
  bool is_verified = true;
  for (size_t i = 1; i < sides.size(); ++i) {
    ASSIGN_OR_RETURN(const Dossier dossier,
                     CompareCell(row, sides[0], sides[i], policy));
    const Located* other = Find(index, sides[i]);
    const pb::Judgement& judgement = *row.add_outcomes()->mutable_judgement() =
        Judge(dossier, policy.For({row.kernel(), other == nullptr
                                                     ? sides[i].column.device()
                                                     : other->device()}));
    headlines.Add(index, row.kernel(), sides[i].column.title(), judgement);
    if (judgement.verdict() == pb::SKIPPED) continue;
    is_compared = true;
    is_verified &= IsVerified(judgement);
  }
  report.set_verified(report.verified() + (is_compared && is_verified));
  return absl::OkStatus();
}

// What an extract leaves out is not missing, unless another column has it.
std::set<uint64_t> IndexesOf(const std::vector<ComparedSide>& sides) {
  std::set<uint64_t> indexes;
  for (const ComparedSide& side : sides) {
    for (const auto& [index, launch] : side.launches) indexes.insert(index);
  }
  std::erase_if(indexes, [&](uint64_t index) {
    const auto leaves_out = [&](const ComparedSide& s) {
      return s.LeavesOut(index);
    };
    return leaves_out(sides[0]) ||
           (sides.size() > 1 &&
            std::all_of(sides.begin() + 1, sides.end(), leaves_out));
  });
  return indexes;
}

std::vector<DeviceUse> DevicesOf(const std::vector<ComparedSide>& sides) {
  std::map<const pb::Device*, DeviceUse> devices;
  for (const ComparedSide& side : sides) {
    for (const auto& [index, launch] : side.launches) {
      const pb::Device* device = &launch.device();
      devices.try_emplace(device, DeviceUse{launch.reader().path(), device})
          .first->second.gave_outputs |= launch.entry().has_outputs();
    }
  }
  std::vector<DeviceUse> uses;
  uses.reserve(devices.size());
  for (const auto& [device, use] : devices) uses.push_back(use);
  return uses;
}

void AddHistory(const CaptureReader& reference, pb::Report& report) {
  pb::Report::History& history = *report.mutable_history();
  *history.mutable_command() = reference.process().command();
  history.mutable_kernels()->Assign(reference.kernels().begin(),
                                    reference.kernels().end());
  HistoryCollector collector(report);
  uint64_t count = 0;
  for (const HistoryEntry& entry : reference.launches()) {
    collector.Add(entry);
    ++count;
  }
  collector.Finish();
  report.set_total(std::max<uint64_t>(count, report.launches_size()));
}

}  // namespace

absl::StatusOr<pb::Report> Compare(const std::vector<std::string>& paths,
                                   CompareOptions options) {
  pb::Report report;
  report.set_command(pb::Report::COMPARE);
  Tally tally;
  std::deque<ComparedFile> files;
  for (const std::string& path : paths) {
    // A file agrees with itself, and that proves nothing.
    if (std::ranges::any_of(files, [&](const ComparedFile& file) {
          return IsSameFile(file.reader->path(), path);
        })) {
      report.add_notes(path + " is given twice, and counts once");
    } else {
      RETURN_IF_ERROR(AddFile(path, files, report, tally));
    }
  }
  const std::vector<ComparedSide> sides = Arrange(files);
  *report.mutable_reference() = sides[0].column;
  for (size_t i = 1; i < sides.size(); ++i)
    *report.add_columns() = sides[i].column;

  const std::set<uint64_t> indexes = IndexesOf(sides);
  Headlines headlines;
  Progress progress("comparing", indexes.size());
  bool all_pass = true;
  for (const uint64_t index : indexes) {
    progress.Advance();
    RETURN_IF_ERROR(
        CompareRow(index, sides, options.policy, headlines, report));
    for (const pb::Report::Outcome& outcome :
         report.launches().rbegin()->outcomes()) {
      tally.Add(outcome.judgement());
      all_pass &= Passes(outcome.judgement());
    }
  }
  headlines.AddTo(report);
  for (std::string& note : options.policy.UnusedRules())
    report.add_notes(std::move(note));
  if (all_pass && !tally.has_result()) {
    report.add_problems(sides.size() == 1
                            ? "nothing to verify: give a capture, and at least "
                              "one result of replaying it"
                            : "nothing to verify: no launch was compared; for "
                              "--hashes recordings, add --runs");
  }
  CheckRequirements(DevicesOf(sides), options, report);
  AddHistory(*sides[0].files[0]->reader, report);
  if (!report.problems().empty()) tally.AddProblem();
  report.set_exit_status(tally.exit_status());
  return report;
}

}  // namespace omprr
