#include "replayer/explain/reruns.h"

#include <algorithm>
#include <set>

#include "absl/strings/str_cat.h"
#include "replayer/explain/arithmetic.h"
#include "replayer/explain/blind_spots.h"
#include "replayer/explain/failure.h"
#include "replayer/explain/host_memory.h"
#include "replayer/verdict/judge.h"
#include "runtime/backends.h"
#include "runtime/plugin_loader.h"

namespace omprr {
namespace {

// After a mismatch, a kernel runs this often in all, to see whether it agrees
// with itself.
constexpr int kQuickRuns = 8;
constexpr int kSlowRuns = 3;
// A kernel that matches by chance passes each round at most one time in four.
constexpr int kQuickRounds = 10;
constexpr int kSlowRounds = 4;
constexpr uint64_t kQuickKernelNanoseconds = 100'000'000;
constexpr uint64_t kQuickKernelBytes = 64 << 20;
constexpr int kMostAnchors = 64;

constexpr char kMayUseAnAddress[] =
    "no run had the recorded addresses, which changes the result of a kernel "
    "that uses an address as a number";

uint64_t CandidatesUpTo(const Attempt& attempt, pb::Certainty level) {
  uint64_t count = 0;
  for (int i = pb::DISTINCT_ADDRESS;
       attempt.placement.has_value() && i <= level; ++i)
    count += attempt.placement->candidates(i);
  return count;
}

pb::Request PlacedOtherwise(pb::Request request) {
  request.set_relocate(!request.relocate());
  return request;
}

pb::Request WithOtherFiller(pb::Request request, int begin, int end) {
  request.set_other_filler_begin(begin);
  request.set_other_filler_end(end);
  return request;
}

class Investigator {
 public:
  Investigator(const Subject& subject, const RerunOptions& options)
      : subject_(subject),
        launch_(subject.launch),
        plan_(subject.rig.plan),
        options_(options) {
    dossier_ = plan_.evidence;
    // More runs would not make it prove more.
    may_investigate_ = options.may_investigate && !IsVoid(dossier_);
  }

  Investigation Finish() && {
    pb::Request request = options_.request;
    request.set_divert(options_.may_investigate);
    // The only run must then show by itself what another build leaves
    // unwritten.
    request.set_scramble_unwritten(!options_.may_investigate &&
                                   !plan_.is_recorded_build);
    kept_ = Run(request, options_.store);
    if (may_investigate_ && !kept_.matches()) FindFaithfulRequest();
    if (kept_.is_clean()) Repeat();
    if (!kept_.is_clean()) {
      ExplainFailure();
    } else if (launch_.outputs.has_value()) {
      Weigh();
    } else {
      WeighUnfinished();
    }
    if (!kept_.matches()) {
      for (const Evidence& suspicion : plan_.suspicions)
        dossier_.Add(suspicion);
    }
    if (kept_.placement.has_value() && kept_.placement->has_untranslatable()) {
      dossier_.Add(pb::UNTRANSLATABLE_POINTER,
                   kept_.placement->untranslatable() +
                       " points at code or constants that this image does not "
                       "have under the same name");
    }
    if (auto remark = UnmappedMemoryRemark(launch_))
      dossier_.Add(*std::move(remark));
    if (kept_.run.ok() && launch_.outputs.has_value()) KeepDifferences();
    const uint64_t guessed =
        CandidatesUpTo(kept_, kept_.request.rewrite_up_to());
    if (!kept_.matches()) nanoseconds_.clear();
    return {std::move(dossier_), std::move(kept_), std::move(nanoseconds_),
            guessed};
  }

 private:
  Attempt Run(const pb::Request& request, const ChunkSink& store = nullptr) {
    Attempt attempt = subject_.rig.Run(request, store);
    addresses_are_cleared_ |=
        attempt.matches() || (attempt.placement.has_value() &&
                              attempt.placement->moved_allocations() == 0);
    return attempt;
  }

  bool IsQuick(const Attempt& attempt) const {
    return !subject_.rig.device.simulated() && attempt.run.ok() &&
           attempt.run->duration_nanoseconds() < kQuickKernelNanoseconds &&
           launch_.entry->launch.bytes_read() < kQuickKernelBytes;
  }

  bool disagrees() const { return dossier_.Has(pb::RUNS_DISAGREE); }

  // `run` is the first that disagreed, or 0.
  void Disagree(int run) {
    if (disagrees()) return;
    dossier_.Add(
        pb::RUNS_DISAGREE,
        absl::StrCat(run == 0 ? "a later run" : absl::StrCat("run ", run),
                     " disagreed with the first, from the same inputs on the "
                     "same device"));
  }

  // Whether one request gives a mismatch and another a match, time after time.
  // If not, the match was luck, and the kernel disagrees with itself.
  bool IsCause(const pb::Request& failing, const Attempt& match) {
    for (int round = IsQuick(match) ? kQuickRounds : kSlowRounds; round > 0;
         --round) {
      if (Run(failing).matches() || !Run(match.request).matches()) {
        Disagree(0);
        return false;
      }
    }
    return true;
  }

  // A word that looks like an address may be a number, and the other way round.
  std::vector<pb::Request> OtherGuesses() const {
    std::vector<pb::Request> requests;
    if (kept_.placement->diverted_words() > 0)
      requests.emplace_back(kept_.request).clear_divert();
    std::set<uint64_t> tried = {CandidatesUpTo(kept_, pb::DISTINCT_ADDRESS)};
    for (const pb::Certainty level :
         {pb::LOW_ADDRESS, pb::TYPED_POINTER, pb::TYPED_NUMBER}) {
      if (tried.insert(CandidatesUpTo(kept_, level)).second)
        requests.emplace_back(kept_.request).set_rewrite_up_to(level);
    }
    return requests;
  }

  // Looks for a fault of the replay's own in how it took the inputs.
  void FindFaithfulRequest() {
    while (kept_.request.anchors_size() < kMostAnchors) {
      const std::optional<pb::Request::Anchor> anchor =
          FindAnchor(launch_, kept_);
      if (!anchor.has_value()) break;
      pb::Request request = kept_.request;
      *request.add_anchors() = *anchor;
      kept_ = Run(request, options_.store);
    }
    if (kept_.matches() || !kept_.placement.has_value() ||
        absl::IsDeadlineExceeded(kept_.run.status()) ||
        (kept_.bad_address.has_value() &&
         MissingMemory(launch_, kept_, "").has_value())) {
      return;
    }
    std::optional<Attempt> better;
    for (const pb::Request& request : OtherGuesses()) {
      Attempt attempt = Run(request, options_.store);
      // An undiverted pointer may lead to something like what it did before.
      if (FaultedSomewhere(kept_) && !request.divert() && attempt.is_clean()) {
        faults_only_if_diverted_ = true;
        return;
      }
      if (attempt.matches()) {
        if (IsCause(kept_.request, attempt)) kept_ = std::move(attempt);
        return;
      }
      // A word that was diverted in error spoils the account of the
      // differences.
      const bool is_better =
          kept_.is_clean() ? !request.divert() && !SameValues(kept_, attempt)
                           : request.divert();
      if (attempt.is_clean() && is_better && !better.has_value())
        better = std::move(attempt);
    }
    if (better.has_value()) kept_ = *std::move(better);
  }

  // Runs it as often as was asked, or as a mismatch calls for. The worst run is
  // kept.
  void Repeat() {
    const bool was_match = kept_.matches();
    int runs = options_.repetitions;
    // The run with another filler will be one more.
    if (!was_match && may_investigate_)
      runs = std::max(runs, (IsQuick(kept_) ? kQuickRuns : kSlowRuns) - 1);
    nanoseconds_ = {kept_.run->duration_nanoseconds()};
    for (runs_ = 1;
         runs_ < runs && !(options_.may_investigate && disagrees());) {
      pb::Request request = kept_.request;
      request.set_schedule(runs_++);
      Attempt again = Run(request, was_match ? options_.store : nullptr);
      if (!again.is_clean()) return KeepFailure(std::move(again));
      nanoseconds_.push_back(again.run->duration_nanoseconds());
      if (!(kept_.matches() && again.matches()) && !SameValues(kept_, again))
        NoteDisagreement(again);
      if (kept_.matches() &&
          (!again.matches() || kept_.run->differences().empty()))
        kept_ = std::move(again);
    }
  }

  // A rerun that gives no outputs is no sign that the outputs vary.
  void KeepFailure(Attempt rerun) {
    dossier_.Add(pb::REMARK,
                 absl::StrCat("it ran to its end at first, and ",
                              kept_.matches() ? "matched" : "did not match",
                              "; run ", runs_, " went wrong"));
    kept_ = std::move(rerun);
  }

  void NoteDisagreement(const Attempt& again) {
    Disagree(runs_);
    other_differences_.MergeFrom(again.run->differences());
    placements_vary_ |= !std::ranges::equal(kept_.placement->addresses(),
                                            again.placement->addresses());
  }

  void ExplainFailure() {
    std::optional<Evidence> missing =
        MissingMemory(launch_, kept_, "the kernel");
    if (!missing.has_value() && faults_only_if_diverted_)
      missing = FaultsOnlyIfDiverted(launch_, "the kernel");
    if (!missing.has_value()) missing = UnfreeableObject(subject_, kept_);
    if (missing.has_value()) return dossier_.Add(*std::move(missing));
    if (!may_investigate_ || !kept_.bad_address.has_value() ||
        kept_.request.tight())
      return dossier_.Add(DescribeFailure(subject_, kept_, kept_));
    const Attempt other = Run(PlacedOtherwise(kept_.request));
    if (other.bad_address.has_value())
      missing = MissingMemory(launch_, other, "the kernel");
    if (missing.has_value()) return dossier_.Add(*std::move(missing));
    if (NeedsItsAddresses(other)) return;
    dossier_.Add(DescribeFailure(subject_, kept_, other));
  }

  bool NeedsItsAddresses(const Attempt& in_place) {
    if (!kept_.request.relocate() || !launch_.outputs.has_value() ||
        !in_place.matches() || !IsCause(kept_.request, in_place)) {
      return false;
    }
    dossier_.Add(pb::NEEDS_ITS_ADDRESSES,
                 "it matches only at its recorded addresses, so it uses an "
                 "address as a number; "
                 "replay it without --relocate");
    return true;
  }

  // The gaps around the variables can swallow the access that was fatal.
  void WeighUnfinished() {
    if (may_investigate_ && !launch_.entry->completion.has_value() &&
        !IsCpu(subject_.rig.device.backend())) {
      pb::Request request = kept_.request;
      request.set_tight(true);
      if (Attempt tight = Run(request); !tight.is_clean()) {
        kept_ = std::move(tight);
        return ExplainFailure();
      }
    }
    if (!dossier_.Has(pb::MISSING_OUTPUT)) {
      dossier_.Add(pb::NEVER_FINISHED,
                   "the recorded launch never finished, so there is no output "
                   "to compare with");
    }
  }

  void Weigh() {
    if (!kept_.matches()) {
      ExplainMismatch();
    } else if (may_investigate_ && !plan_.is_recorded_build) {
      // One filler can absorb a write, or happen to give the recorded result.
      VaryFiller();
    }
    if (!kept_.is_clean()) return ExplainFailure();
    NoteBlindSpots(subject_, kept_, dossier_);
    if (IsVoid(dossier_)) return;
    // A later policy may let the mismatch pass, so it needs these too.
    if (may_investigate_) {
      ProbeBlindSpots(subject_, kept_, /*is_repeatable=*/!disagrees(),
                      dossier_);
    } else {
      DoubtBlindSpots(subject_, kept_, dossier_);
    }
    if (!disagrees()) ProbeArithmetic(subject_, kept_, dossier_);
  }

  void ExplainMismatch() {
    const bool may_run = may_investigate_ && !disagrees();
    // Runs at other addresses disagree if the kernel uses one as a number.
    if ((may_run || (may_investigate_ && placements_vary_)) &&
        kept_.request.relocate() &&
        NeedsItsAddresses(Run(PlacedOtherwise(kept_.request))))
      return;
    if (kept_.request.rewrite_up_to() > pb::DISTINCT_ADDRESS ||
        (!may_investigate_ &&
         kept_.placement->candidates(pb::LOW_ADDRESS) > 0)) {
      dossier_.Add(pb::POINTERS_AMBIGUOUS,
                   "its memory had to move, and pointers could not be told "
                   "from numbers; "
                   "record a PIE program, or one built with -g");
    }
    if (may_run && !disagrees()) VaryFiller();
    if (!kept_.is_clean()) return;
    if (!disagrees() && !IsVoid(dossier_)) {
      if (auto interference =
              HostInterference(subject_, kept_, may_investigate_))
        return dossier_.Add(*std::move(interference));
    }
    if (!options_.may_investigate && !disagrees()) {
      dossier_.Add(
          pb::REMARK,
          "without --in-process, more runs would tell a difference from a race "
          "or from memory that the capture lacks");
    } else if (may_investigate_ && !IsVoid(dossier_) &&
               !dossier_.Has(pb::READS_OUTSIDE)) {
      NoteOtherCauses();
    }
  }

  // Finds out whether the result depends on what lies around the variables.
  void VaryFiller() {
    pb::Request request = kept_.request;
    // Only --repetitions asks whether a match survives another schedule.
    if (!kept_.matches()) request.set_schedule(runs_);
    ++runs_;
    int begin = 0;
    int end = launch_.inputs.regions_size();
    const pb::Request refilled = WithOtherFiller(request, begin, end);
    Attempt other = Run(refilled);
    if (SameValues(kept_, other) || (kept_.matches() && other.matches()))
      return;
    if (kept_.matches() && other.run.ok() && other.run->has_stray_write()) {
      kept_ = std::move(other);
      return;
    }
    Attempt control = Run(request);
    if (!control.is_clean()) return KeepFailure(std::move(control));
    if (!SameValues(kept_, control)) return NoteDisagreement(control);
    if (Attempt again = Run(refilled); other.is_clean() != again.is_clean()) {
      return KeepFailure(std::move(other.is_clean() ? again : other));
    } else if (other.is_clean() && !SameValues(other, again)) {
      return NoteDisagreement(other);
    }
    // In place, a small host address can land in the rest of a captured page.
    if (!request.relocate() && !launch_.inputs.foreign_pointers().empty()) {
      if (auto missing = MissingMemory(launch_, Run(PlacedOtherwise(request)),
                                       "the kernel"))
        return dossier_.Add(*std::move(missing));
    }
    while (end - begin > 1) {
      const int middle = (begin + end) / 2;
      (SameValues(kept_, Run(WithOtherFiller(request, begin, middle))) ? begin
                                                                       : end) =
          middle;
    }
    const bool is_found =
        begin < end &&
        !SameValues(kept_, Run(WithOtherFiller(request, begin, end)));
    if (auto unknown = UnknownBounds(launch_, is_found ? begin : -1))
      return dossier_.Add(*std::move(unknown));
    dossier_.Add(
        plan_.is_recorded_code ? pb::READS_UNCAPTURED_MEMORY
                               : pb::READS_OUTSIDE,
        absl::StrCat(
            "the kernel reads outside its variables",
            is_found ? ", next to " + launch_.variables[begin].name : "",
            ", and its result depends on what lies there"));
  }

  void NoteOtherCauses() {
    const bool is_poisoned = std::ranges::any_of(plan_.message.variables(),
                                                 &pb::Plan::Variable::poisoned);
    if (is_poisoned && !disagrees()) {
      return dossier_.Add(
          pb::REMARK,
          "a poisoned variable must be one that the kernel overwrites whole, "
          "without reading it");
    }
    if (!addresses_are_cleared_ && NoteLostAddresses()) return;
    if (!plan_.is_recorded_code || disagrees()) return;
    dossier_.Add(
        pb::REMARK,
        "the code is the recorded code, so the result depends on more than "
        "its inputs: the order of threads, the time, or the libraries");
    if (launch_.entry->launch.origin() == pb::Launch::IMPORTED) {
      dossier_.Add(
          pb::REMARK,
          "or the imported recording is at fault: its recorder may not have "
          "waited for pending copies or other threads, memory may point into "
          "the image, or an argument may be wrong");
    }
  }

  // Returns whether the addresses are the only known departure from the
  // recording, so that the kernel cannot be blamed.
  bool NoteLostAddresses() {
    const pb::Device& device = subject_.rig.device;
    const bool never_grants =
        !TraitsOf(PathTo(device).backend).grants_addresses;
    const std::string text = never_grants
                                 ? absl::StrCat(
                                       "liboffload had to move the memory, "
                                       "which changes the result of a "
                                       "kernel that uses an address as a "
                                       "number; replay it with --device ",
                                       device.backend())
                                 : kMayUseAnAddress;
    const pb::Geometry& recorded = launch_.entry->launch.geometry();
    const pb::Geometry& used = kept_.run->geometry();
    const bool is_only_departure =
        plan_.is_recorded_code && (!disagrees() || placements_vary_) &&
        (IsCpu(device.backend()) || (used.blocks() == recorded.blocks() &&
                                     used.threads() == recorded.threads()));
    if (is_only_departure) {
      dossier_.Add(pb::ADDRESSES_REFUSED, text);
    } else if (never_grants || plan_.is_recorded_code) {
      dossier_.Add(pb::REMARK, text);
    }
    return is_only_departure;
  }

  // A policy that expects one variable to vary must hear of any other.
  void KeepDifferences() {
    std::vector<pb::Difference>& differences = dossier_.differences.emplace(
        kept_.run->differences().begin(), kept_.run->differences().end());
    std::set<std::string> known;
    for (const pb::Difference& difference : differences) {
      if (difference.beyond_tolerance() > 0)
        known.insert(difference.variable());
    }
    for (const pb::Difference& difference : other_differences_) {
      if (difference.beyond_tolerance() > 0 &&
          known.insert(difference.variable()).second)
        differences.push_back(difference);
    }
  }

  const Subject& subject_;
  const RecordedLaunch& launch_;
  const Plan& plan_;
  const RerunOptions& options_;
  bool may_investigate_;
  Dossier dossier_;
  Attempt kept_;
  // How often the kept request has run.
  int runs_ = 1;
  std::vector<uint64_t> nanoseconds_;
  // Of the runs that disagreed.
  google::protobuf::RepeatedPtrField<pb::Difference> other_differences_;
  bool placements_vary_ = false;
  bool faults_only_if_diverted_ = false;
  // A run has matched, or has had the recorded addresses.
  bool addresses_are_cleared_ = false;
};

}  // namespace

Investigation Investigate(const Subject& subject, const RerunOptions& options) {
  return Investigator(subject, options).Finish();
}

}  // namespace omprr
