#include "replayer/compare/runs.h"

#include <algorithm>
#include <map>
#include <set>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "base/progress.h"
#include "base/status_macros.h"
#include "base/text.h"
#include "formats/image/kernel_name.h"
#include "replayer/compare/launch_pair.h"
#include "replayer/report/history.h"
#include "replayer/verdict/judge.h"
#include "runtime/plugin_loader.h"

namespace omprr {
namespace {

using Key = std::pair<std::string, uint64_t>;
using Hashes = google::protobuf::RepeatedPtrField<pb::VariableHash>;

// The index of each launch of a run, by its kernel's name and its ordinal.
class Unpaired {
 public:
  explicit Unpaired(const CaptureReader& run) {
    for (const HistoryEntry& entry : run.launches()) {
      Of(run, entry)[entry.launch.ordinal()] = entry.launch.index();
    }
  }

  std::optional<uint64_t> Take(const CaptureReader& run,
                               const HistoryEntry& entry) {
    const auto taken = Of(run, entry).extract(entry.launch.ordinal());
    return taken.empty() ? std::nullopt : std::optional(taken.mapped());
  }

  std::optional<uint64_t> First() const {
    std::optional<uint64_t> first;
    for (const auto& [name, launches] : by_name_) {
      for (const auto& [ordinal, index] : launches) {
        first = std::min(first.value_or(index), index);
      }
    }
    return first;
  }

 private:
  using Launches = std::map<uint64_t, uint64_t>;

  Launches& Of(const CaptureReader& run, const HistoryEntry& entry) {
    const pb::Kernel& kernel = run.kernels()[entry.launch.kernel_id()];
    Launches*& launches = by_kernel_[&kernel];
    if (launches == nullptr) {
      launches = &by_name_[absl::StrCat(Basename(kernel.file()), "/",
                                        KernelName::Of(kernel.symbol()).Id())];
    }
    return *launches;
  }

  std::map<std::string, Launches> by_name_;
  std::map<const pb::Kernel*, Launches*> by_kernel_;
};

// By name, and by position among those of one name.
std::map<Key, const pb::VariableHash*> ByName(const Hashes& hashes) {
  std::map<Key, const pb::VariableHash*> variables;
  std::map<std::string, uint64_t> uses;
  for (const pb::VariableHash& hash : hashes)
    variables[{hash.name(), uses[hash.name()]++}] = &hash;
  return variables;
}

// Format 1 does not say which variables the pointers lead to.
bool AreEqual(const pb::VariableHash& a, const pb::VariableHash& b) {
  return a.hash() == b.hash() &&
         (!a.has_targets() || !b.has_targets() || a.targets() == b.targets());
}

std::set<std::string> Differing(const Hashes& a, const Hashes& b) {
  std::set<std::string> names;
  const auto first = ByName(a);
  const auto second = ByName(b);
  for (const auto& [own, others] :
       {std::pair(&first, &second), std::pair(&second, &first)}) {
    for (const auto& [key, hash] : *own) {
      // One target's optimiser may have done away with a static variable.
      const auto other = others->find(key);
      if (other == others->end() ? !hash->is_global()
                                 : !AreEqual(*other->second, *hash)) {
        names.insert(key.first);
      }
    }
  }
  return names;
}

// What one kernel wrote there, the other may have written anywhere.
void DoubtLoneGlobals(const HistoryEntry& own, const HistoryEntry& other,
                      Dossier& dossier) {
  const auto before = ByName(own.launch.hashes());
  const auto others = ByName(other.completion->hashes());
  for (const auto& [key, after] : ByName(own.completion->hashes())) {
    if (after->is_global() && !others.contains(key) && before.contains(key) &&
        !AreEqual(*before.at(key), *after)) {
      dossier.Add(pb::LOST_VARIABLE, absl::StrCat("it changed ", key.first,
                                                  ", which only one run has"));
    }
  }
}

void CompareHashes(const HistoryEntry& a, const HistoryEntry& b,
                   Dossier& dossier) {
  std::set<std::string> inputs =
      Differing(a.launch.hashes(), b.launch.hashes());
  const std::set<std::string> outputs =
      Differing(a.completion->hashes(), b.completion->hashes());
  // What the kernel wholly overwrote, alike in both runs, was an uninitialised
  // output. Nothing can have depended on it.
  if (outputs.empty()) {
    for (const pb::VariableHash& output : a.completion->hashes())
      inputs.erase(output.name());
  }
  const std::set<std::string>& names = inputs.empty() ? outputs : inputs;
  dossier.differences.emplace();
  if (names.empty()) return;
  for (const std::string& name : names)
    dossier.differences->emplace_back().set_variable(name);
  std::string cause =
      "its outputs differ from equal inputs, so the cause is the kernel";
  if (dossier.Has(pb::HOST_POINTER_UNCHECKED))
    cause += ", or host memory that it reads";
  if (!inputs.empty())
    cause = "its inputs differ, so the cause is on the host or in a library";
  dossier.Add(inputs.empty() ? pb::OUTPUTS_DIFFER : pb::INPUTS_DIFFER,
              absl::StrCat(cause, ": ", absl::StrJoin(names, ", ")));
}

// Why a launch's hashes say too little, whatever the other run holds.
Dossier OwnEvidence(const HistoryEntry& entry) {
  Dossier dossier;
  dossier.AddCaveats(entry.caveats());
  if (!entry.completion.has_value()) {
    dossier.Add(pb::NEVER_FINISHED,
                entry.end_is_lost ? "its end is lost" : "it did not finish");
  } else if (entry.launch.origin() != pb::Launch::HASHED) {
    dossier.Add(pb::NOT_COMPARED, "it was not hashed");
  }
  return dossier;
}

std::string RecordCommand(const CaptureReader& run, const pb::Launch& launch) {
  const pb::Device& device = launch.has_device_id()
                                 ? run.devices()[launch.device_id()]
                                 : pb::Device::default_instance();
  std::string command = absl::StrCat(
      "omprr record -o launch-", launch.index(), ".omprr ",
      device.simulated() ? "--simulate " : "",
      device.has_backend()
          ? absl::StrCat("--device ", ShellQuoted(device.backend()), " ")
          : "",
      FlagsToCapture(run.kernels()[launch.kernel_id()], launch.ordinal()),
      " --");
  for (const std::string& word : run.process().command())
    absl::StrAppend(&command, " ", ShellQuoted(word));
  return command;
}

class RunComparison {
 public:
  RunComparison(std::deque<ComparedFile>& files, pb::Report& report,
                Tally& tally)
      : first_(files[0]), second_(files[1]), report_(report), tally_(tally) {}

  void Run() {
    const CaptureReader& first = *first_.reader;
    const CaptureReader& second = *second_.reader;
    Unpaired unpaired(second);
    Progress progress("comparing", first.totals().launches());
    for (const HistoryEntry& entry : first.launches()) {
      progress.Advance();
      const std::optional<uint64_t> pair = unpaired.Take(first, entry);
      if (pair.has_value() && second.PeekLaunch(*pair) != nullptr) {
        if (!ComparePair({&first_, entry.launch.index()}, {&second_, *pair}))
          return;
      } else if (second.damage().ok()) {
        // A launch that was lost is no sign that the host took another path.
        return AddLoneLaunch(first, entry.launch);
      }
    }
    if (const std::optional<uint64_t> extra = unpaired.First();
        extra.has_value() && first.damage().ok())
      AddLoneLaunch(second, second.FindLaunch(*extra)->launch);
  }

 private:
  // Returns whether to go on.
  bool ComparePair(const Located& a, const Located& b) {
    Dossier dossier = OwnEvidence(a.entry());
    const Located* doubted = &a;
    if (!IsVoid(dossier)) {
      dossier.Add(OwnEvidence(b.entry()));
      if (IsVoid(dossier)) doubted = &b;
    }
    if (!IsVoid(dossier)) {
      DoubtUnreplayed(a, b, dossier);
      DoubtLoneGlobals(a.entry(), b.entry(), dossier);
      DoubtLoneGlobals(b.entry(), a.entry(), dossier);
      CompareHashes(a.entry(), b.entry(), dossier);
    }
    const pb::Judgement judgement = Judge(dossier);
    tally_.Add(judgement);
    report_.set_verified(report_.verified() + IsVerified(judgement));
    if (Diverges(judgement)) {
      AddDivergence(a.reader(), a.entry().launch, judgement);
    } else if (!IsVerified(judgement) && !std::exchange(has_gap_, true)) {
      report_.add_problems(
          absl::StrCat(doubted->reader().path(), ": launch ", doubted->index,
                       " proves too little: ", judgement.reason()));
    }
    return !Diverges(judgement);
  }

  void AddLoneLaunch(const CaptureReader& run, const pb::Launch& launch) {
    Dossier dossier;
    dossier.Add(pb::SEQUENCE_DIFFERS,
                absl::StrCat("only ", run.path(),
                             " has it, so the host took another path"));
    const pb::Judgement judgement = Judge(dossier);
    tally_.Add(judgement);
    AddDivergence(run, launch, judgement);
  }

  void AddDivergence(const CaptureReader& run, const pb::Launch& launch,
                     const pb::Judgement& judgement) {
    pb::Report::Row& row = AddRow(run, launch, report_);
    *row.add_outcomes()->mutable_judgement() = judgement;
    row.set_run(run.path());
    row.set_record_command(RecordCommand(run, launch));
  }

  ComparedFile& first_;
  ComparedFile& second_;
  pb::Report& report_;
  Tally& tally_;
  bool has_gap_ = false;
};

}  // namespace

absl::StatusOr<pb::Report> CompareRuns(const std::vector<std::string>& paths,
                                       const CompareOptions& options) {
  if (paths.size() != 2)
    return absl::InvalidArgumentError("--runs takes exactly two recordings");
  pb::Report report;
  report.set_command(pb::Report::COMPARE_RUNS);
  Tally tally;
  std::deque<ComparedFile> files;
  std::vector<DeviceUse> uses;
  for (const std::string& path : paths) {
    RETURN_IF_ERROR(AddFile(path, files, report, tally));
    const CaptureReader& run = *files.back().reader;
    if (run.totals().hashed() == 0) {
      RETURN_IF_ERROR(run.damage());
      return absl::InvalidArgumentError(
          absl::StrCat(path,
                       ": it holds no hashes; record both runs with `omprr "
                       "record --hashes`"));
    }
    report.set_total(std::max(report.total(), run.totals().launches()));
    for (const pb::Device& device : run.devices()) {
      uses.push_back({path, &device, true});
      pb::Report::Column& column = *report.add_columns();
      column.set_title(DeviceLabel(device));
      *column.mutable_device() = device;
      column.add_files(path);
    }
  }
  const auto is_poisoned = [&](int index) {
    return files[index].reader->process().new_memory() == pb::Process::POISONED;
  };
  if (is_poisoned(0) != is_poisoned(1)) {
    return absl::InvalidArgumentError(absl::StrCat(
        paths[is_poisoned(1)],
        ": only this run was recorded with --sanitize, so their new "
        "memory differs; record both with it, or neither"));
  }
  RunComparison(files, report, tally).Run();
  // A kernel that wrote outside its variables shows in no hash.
  const auto signal = [&](int index) {
    return files[index].reader->end().value_or(pb::End()).signal();
  };
  if (report.launches().empty() && signal(0) != signal(1)) {
    const int killed = signal(1) != 0;
    report.add_problems(absl::StrCat(
        paths[killed], ": the program died of signal ", signal(killed),
        ", and the other run did not; a replay of its last launches may tell "
        "why"));
  }
  CheckRequirements(uses, options, report);
  if (!report.problems().empty()) tally.AddProblem();
  report.set_exit_status(tally.exit_status());
  return report;
}

}  // namespace omprr
