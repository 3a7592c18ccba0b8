#include "replayer/compare/runs/run_pair.h"

#include <algorithm>
#include <map>
#include <set>

#include "absl/strings/str_cat.h"
#include "base/progress.h"
#include "formats/image/kernel_name.h"
#include "replayer/compare/launch_pair.h"
#include "replayer/compare/runs/hash_comparer.h"
#include "replayer/verdict/judge.h"
#include "replayer/verdict/summary.h"

namespace omprr {
namespace {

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

// Why a launch's hashes say too little, whatever the other run holds.
Dossier OwnEvidence(const HistoryEntry& entry) {
  Dossier dossier;
  dossier.AddCaveats(entry.caveats());
  if (entry.host_fallback()) {
    dossier.Add(pb::RAN_ON_HOST,
                "it fell back to the host; record with "
                "OMP_TARGET_OFFLOAD=mandatory to learn why");
  } else if (!entry.completion.has_value()) {
    dossier.Add(pb::NEVER_FINISHED,
                entry.end_is_lost ? "its end is lost" : "it did not finish");
  } else if (entry.launch.origin() != pb::Launch::HASHED) {
    dossier.Add(pb::NOT_COMPARED, "it was not hashed");
  }
  return dossier;
}

bool AllowsSomething(const Allowance& allowance) {
  const Tolerance& tolerance = allowance.tolerance;
  return tolerance.ulp || tolerance.absolute || tolerance.relative ||
         tolerance.nans_equal || allowance.expected_because;
}

// Adds a point to the drift of each variable that has differed.
class DriftPlotter {
 public:
  explicit DriftPlotter(pb::Report::RunPair& pair) : pair_(pair) {}

  void Add(uint64_t index, const HashedLaunch& a, const HashedLaunch& b) {
    for (const auto& [key, value] : a.after) {
      const auto other = b.after.find(key);
      if (other != b.after.end())
        Add(index, value.hash->name(), SizeOf(value, other->second));
    }
  }

 private:
  static constexpr uint64_t kMostPoints = 480;
  static constexpr int kMostVariables = 1000;

  static double SizeOf(const HashedValue& a, const HashedValue& b) {
    // For a difference that the summaries round away.
    constexpr double kLeast = 1e-18;
    if (a.Equals(b)) return 0;
    if (a.summary == nullptr || b.summary == nullptr) return 1;
    return std::max(kLeast, Distance(*a.summary, *b.summary));
  }

  void Add(uint64_t index, const std::string& variable, double size) {
    if (!drifts_.contains(variable)) {
      if (size == 0 || pair_.drifts_size() == kMostVariables) return;
      (drifts_[variable] = pair_.add_drifts())->set_variable(variable);
    }
    pb::Report::Drift& drift = *drifts_[variable];
    const uint64_t stretch = pair_.total() / kMostPoints + 1;
    const int last = drift.launches_size() - 1;
    if (last < 0 || drift.launches(last) / stretch != index / stretch) {
      drift.add_launches(index);
      drift.add_sizes(size);
    } else if (size > drift.sizes(last)) {
      drift.set_launches(last, index);
      drift.set_sizes(last, size);
    }
  }

  pb::Report::RunPair& pair_;
  std::map<std::string, pb::Report::Drift*> drifts_;
};

class RunComparison {
 public:
  RunComparison(ComparedFile& first, ComparedFile& second, Policy& policy,
                pb::Report& report, Tally& tally)
      : first_(first, policy),
        second_(second, policy),
        policy_(policy),
        report_(report),
        pair_(*report.add_pairs()),
        tally_(tally),
        plotter_(pair_) {}

  void Run() {
    const CaptureReader& first = first_.reader();
    const CaptureReader& second = second_.reader();
    if (first.process().has_rank()) pair_.set_rank(first.process().rank());
    pair_.add_files(first.path());
    pair_.add_files(second.path());
    pair_.set_total(
        std::max(first.totals().launches(), second.totals().launches()));
    report_.set_total(report_.total() + pair_.total());

    Unpaired unpaired(second);
    Progress progress("comparing", first.totals().launches());
    for (const HistoryEntry& entry : first.launches()) {
      progress.Advance();
      const std::optional<uint64_t> pair = unpaired.Take(first, entry);
      if (pair.has_value() && second.PeekLaunch(*pair) != nullptr) {
        ComparePair({&first_.file(), entry.launch.index()},
                    {&second_.file(), *pair});
      } else if (second.damage().ok()) {
        // A launch that was lost is no sign that the host took another path.
        AddLoneLaunch(first_, entry.launch);
      }
    }
    if (const std::optional<uint64_t> extra = unpaired.First();
        extra.has_value() && first.damage().ok())
      AddLoneLaunch(second_, second.FindLaunch(*extra)->launch);
    FindNonFinite();
    if (!has_failed()) CompareEnds();
  }

 private:
  // Later launches are only plotted.
  bool has_failed() const { return pair_.has_first_failure(); }

  void ComparePair(const Located& a, const Located& b) {
    Dossier dossier = OwnEvidence(a.entry());
    const Located* doubted = &a;
    if (!IsVoid(dossier)) {
      dossier.Add(OwnEvidence(b.entry()));
      if (IsVoid(dossier)) doubted = &b;
    }
    HashedLaunch first;
    HashedLaunch second;
    if (!IsVoid(dossier)) {
      first = first_.Read(a.entry());
      second = second_.Read(b.entry());
      plotter_.Add(a.index, first, second);
    }
    if (has_failed()) return;

    const Allowances allowances = AllowancesFor(a, b, first);
    for (const Located* side : {&b, &a}) {
      side->file->code.Introduce(side->kernel(), policy_);
      if (const auto reason = policy_.Skips(SubjectOf(*side)))
        dossier.Add(pb::SKIPPED_BY_POLICY, *reason);
    }
    if (!IsVoid(dossier)) {
      DoubtUnreplayed(a, b, dossier);
      comparer_.Compare(first, second, allowances, dossier);
    }
    const pb::Judgement judgement = Judge(dossier, allowances);
    if (Diverges(judgement))
      return AddDivergence(first_, a.entry().launch, judgement);
    comparer_.Accept(first, second);
    Count(judgement, *doubted);
  }

  static Policy::Subject SubjectOf(const Located& launch) {
    return {launch.kernel(), launch.entry().launch.has_device_id()
                                 ? launch.device()
                                 : pb::Device::default_instance()};
  }

  // A rule may name either run's device, and a variable as either command does.
  Allowances AllowancesFor(const Located& a, const Located& b,
                           const HashedLaunch& launch) {
    Allowances allowances = [this, a, b, &launch](const std::string& name) {
      const auto value = launch.before.find({name, 0});
      const std::string alias(
          value == launch.before.end() ? name : value->second.replayed_name);
      for (const Located& side : {b, a}) {
        for (const std::string* variable : {&alias, &name}) {
          Allowance allowance = policy_.For(SubjectOf(side), *variable);
          if (AllowsSomething(allowance)) return allowance;
        }
      }
      return Allowance();
    };
    // A rule has matched even if its variable never differs.
    if (kernels_seen_.insert(a.entry().launch.kernel_id()).second) {
      for (const pb::VariableHash& hash : a.entry().launch.hashes())
        allowances(hash.name());
    }
    return allowances;
  }

  void Count(const pb::Judgement& judgement, const Located& doubted) {
    tally_.Add(judgement);
    report_.set_verified(report_.verified() + IsVerified(judgement));
    if (judgement.verdict() == pb::WITHIN_TOLERANCE) {
      pair_.set_within_tolerance(pair_.within_tolerance() + 1);
    } else if (Passes(judgement) && !IsVerified(judgement)) {
      pair_.set_excused(pair_.excused() + 1);
    } else if (!Passes(judgement) && !std::exchange(has_gap_, true)) {
      report_.add_problems(
          absl::StrCat(doubted.reader().path(), ": launch ", doubted.index,
                       " proves too little: ", judgement.reason()));
    }
  }

  void AddLoneLaunch(const HashedRun& run, const pb::Launch& launch) {
    if (has_failed()) return;
    Dossier dossier;
    dossier.Add(pb::SEQUENCE_DIFFERS,
                absl::StrCat("only ", run.reader().path(),
                             " has it, so the host took another path"));
    AddDivergence(run, launch, Judge(dossier));
  }

  void AddDivergence(const HashedRun& run, const pb::Launch& launch,
                     const pb::Judgement& judgement) {
    tally_.Add(judgement);
    pair_.set_first_failure(launch.index());
    pb::Report::Row& row = *report_.add_launches() = run.RowFor(launch);
    *row.add_outcomes()->mutable_judgement() = judgement;
  }

  void FindNonFinite() {
    std::optional<pb::Report::NonFinite> a = first_.FindNonFinite();
    std::optional<pb::Report::NonFinite> b = second_.FindNonFinite();
    const auto order = [](const pb::Report::NonFinite& found) {
      return std::pair(found.is_input(), found.launch().index());
    };
    if (!a.has_value() || (b.has_value() && order(*b) < order(*a))) a.swap(b);
    if (!a.has_value()) return;
    a->set_is_in_both_runs(b.has_value() && order(*a) == order(*b) &&
                           a->variable() == b->variable());
    *pair_.mutable_first_non_finite() = *std::move(a);
  }

  // A kernel that wrote outside its variables shows in no hash.
  void CompareEnds() {
    const auto blame = [&](const CaptureReader& run,
                           const CaptureReader& other) {
      const pb::End end = run.end().value_or(pb::End());
      const pb::End other_end = other.end().value_or(pb::End());
      std::string how;
      if (end.signal() != 0 && end.signal() != other_end.signal()) {
        how = absl::StrCat("died of signal ", end.signal());
      } else if (end.exit_status() != 0 && other_end.has_exit_status() &&
                 end.exit_status() != other_end.exit_status()) {
        how = absl::StrCat("exited with status ", end.exit_status());
      } else {
        return false;
      }
      report_.add_problems(absl::StrCat(
          run.path(), ": the program ", how,
          ", and the other run did not; a replay of its last launches may tell "
          "why"));
      return true;
    };
    if (!blame(second_.reader(), first_.reader()))
      blame(first_.reader(), second_.reader());
  }

  HashedRun first_;
  HashedRun second_;
  Policy& policy_;
  pb::Report& report_;
  pb::Report::RunPair& pair_;
  Tally& tally_;
  HashComparer comparer_;
  DriftPlotter plotter_;
  std::set<uint32_t> kernels_seen_;
  bool has_gap_ = false;
};

}  // namespace

void CompareRunPair(ComparedFile& first, ComparedFile& second, Policy& policy,
                    pb::Report& report, Tally& tally) {
  RunComparison(first, second, policy, report, tally).Run();
}

}  // namespace omprr
