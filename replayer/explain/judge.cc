#include "replayer/explain/judge.h"

#include <algorithm>
#include <set>

#include "absl/algorithm/container.h"
#include "absl/strings/str_cat.h"
#include "base/text.h"
#include "replayer/explain/fault_site.h"

namespace omprr {
namespace {

// After a mismatch, a quick kernel is run this often to see whether it agrees
// with itself. A slow or a simulated one is run twice more.
constexpr int kRunsToShowARace = 8;
constexpr uint64_t kQuickKernelNanoseconds = 100'000'000;
constexpr uint64_t kQuickKernelBytes = 64 << 20;

uint64_t CandidatesUpTo(const Attempt& attempt, pb::Certainty level) {
  uint64_t count = 0;
  for (int i = pb::DISTINCT_ADDRESS;
       attempt.placement.has_value() && i <= level; ++i) {
    count += attempt.placement->candidates(i);
  }
  return count;
}

bool SameOutputs(const Attempt& a, const Attempt& b) {
  return a.is_clean() && b.is_clean() &&
         a.run->outputs().SerializeAsString() ==
             b.run->outputs().SerializeAsString();
}

bool IsWorse(const Attempt& a, const Attempt& b) {
  const auto rank = [](const Attempt& attempt) {
    if (!attempt.is_clean()) return 3;
    if (!attempt.matches()) return 2;
    return attempt.run->differences().empty() ? 0 : 1;
  };
  return rank(a) > rank(b);
}

class Trial {
 public:
  Trial(const LaunchPlan& plan, const pb::Device& device, Worker& worker,
        const JudgeOptions& options)
      : plan_(plan), device_(device), worker_(worker), options_(options) {}

  Judgement Decide() {
    pb::Request request = options_.request;
    request.set_launch(plan_.entry->launch.index());
    request.set_rewrite_up_to(pb::DISTINCT_ADDRESS);
    request.set_send_chunks(options_.store != nullptr);
    if (!options_.may_investigate) return DecideFromRepetitions(request);
    Attempt attempt = Run(request);
    if (!attempt.matches()) attempt = TryOtherGuesses(std::move(attempt));

    if (!attempt.is_clean()) return ExplainFailure(attempt);
    if (!plan_.expected.has_value()) return NothingToCompare(attempt);
    return attempt.matches() ? ConfirmMatch(std::move(attempt))
                             : ExplainMismatch(attempt);
  }

 private:
  bool relocates() const { return options_.request.relocate(); }

  // Runs it as often as was asked, whatever the outputs are.
  Judgement DecideFromRepetitions(const pb::Request& request) {
    Attempt attempt = Run(request);
    int disagreeing_run = 0;
    for (int run = 2; run <= options_.repetitions && attempt.is_clean();
         ++run) {
      Attempt again = Run(request);
      if (disagreeing_run == 0 && !SameOutputs(attempt, again) &&
          !(attempt.matches() && again.matches())) {
        disagreeing_run = run;
      }
      if (IsWorse(again, attempt)) attempt = std::move(again);
    }
    if (!attempt.is_clean()) return ExplainFailure(attempt);
    if (!plan_.expected.has_value()) return NothingToCompare(attempt);
    if (attempt.matches()) return WeighMatch(attempt);
    if (auto doubt = DoubtAboutInputs(attempt))
      return Conclude(attempt, pb::INCOMPLETE, *doubt);
    if (disagreeing_run > 0) return Nondeterministic(attempt, disagreeing_run);
    if (attempt.placement->candidates(pb::LOW_ADDRESS) > 0)
      return Conclude(attempt, pb::INCOMPLETE, std::string(kPointersInDoubt));
    Judgement judgement = Conclude(attempt, pb::DIFFERENT);
    judgement.notes.emplace_back(
        "without --in-process, more runs would tell a difference from a race "
        "or from memory that the capture lacks");
    return judgement;
  }

  Judgement NothingToCompare(const Attempt& attempt) const {
    return Conclude(
        attempt, pb::INCOMPLETE,
        plan_.doubt.value_or("the recorded launch never finished, so there is "
                             "no output to compare with"));
  }

  // Why a mismatch would prove nothing.
  std::optional<std::string> DoubtAboutInputs(const Attempt& attempt) const {
    if (attempt.placement->has_untranslatable()) return Untranslatable(attempt);
    return plan_.inputs_in_doubt ? plan_.doubt : std::nullopt;
  }

  Attempt Run(const pb::Request& request) {
    Attempt attempt = worker_.Run(request, options_.timeout, options_.store);
    if (attempt.matches() || (attempt.placement.has_value() &&
                              attempt.placement->moved_allocations() == 0)) {
      suspects_addresses_ = false;
    }
    return attempt;
  }

  Attempt RunPlacedOtherwise(const Attempt& attempt) {
    pb::Request request = attempt.request;
    request.set_relocate(!request.relocate());
    request.set_send_chunks(false);
    return Run(request);
  }

  Judgement Conclude(const Attempt& attempt, pb::Verdict verdict,
                     std::string reason = "") const {
    Judgement judgement = {.verdict = verdict,
                           .reason = std::move(reason),
                           .notes = plan_.notes,
                           .guessed_pointers = CandidatesUpTo(
                               attempt, attempt.request.rewrite_up_to()),
                           .damaged = absl::IsDataLoss(attempt.run.status())};
    if (attempt.run.ok()) {
      judgement.run = *attempt.run;
      judgement.differences.assign(attempt.run->differences().begin(),
                                   attempt.run->differences().end());
    }
    if (attempt.placement.has_value()) {
      judgement.moved_allocations = attempt.placement->moved_allocations();
    }
    return judgement;
  }

  // A word that looks like an address may be a number, and the other way round.
  Attempt TryOtherGuesses(Attempt first) {
    if (absl::IsDeadlineExceeded(first.run.status())) return first;
    std::set<uint64_t> tried = {CandidatesUpTo(first, pb::DISTINCT_ADDRESS)};
    std::optional<Attempt> clean;
    for (const pb::Certainty level :
         {pb::LOW_ADDRESS, pb::TYPED_POINTER, pb::TYPED_NUMBER}) {
      if (!tried.insert(CandidatesUpTo(first, level)).second) continue;
      pb::Request request = first.request;
      request.set_rewrite_up_to(level);
      Attempt attempt = Run(request);
      if (attempt.matches()) return attempt;
      if (attempt.is_clean() && !clean.has_value()) clean = std::move(attempt);
    }
    return first.is_clean() || !clean.has_value() ? first : *clean;
  }

  // `relocated` has nothing at the recorded addresses, so any use of them
  // faults.
  std::optional<std::string> MissingMemory(const Attempt& relocated) const {
    const pb::ForeignPointer* pointer = FollowedPointer(plan_, relocated);
    if (pointer == nullptr) return std::nullopt;
    const bool may_be_heap =
        absl::c_any_of(plan_.entry->launch.caveats(), [&](const pb::Caveat& c) {
          return c.kind() == pb::Caveat::DEVICE_HEAP &&
                 c.subject() == pointer->holder();
        });
    std::string_view memory = "host memory that is not mapped";
    if (plan_.images[0].module->unified_memory()) {
      memory = "host memory, under unified shared memory";
    } else if (may_be_heap) {
      memory = "the device heap, or host memory that is not mapped";
    }
    return absl::StrCat("the kernel follows a pointer in ", pointer->holder(),
                        " to ", HexAddress(*BadAddress(relocated)), ", in ",
                        memory, "; a capture does not hold that");
  }

  Judgement ExplainFailure(const Attempt& attempt) {
    const absl::Status& status = attempt.run.status();
    const std::string_view as_recorded =
        plan_.entry->completion.has_value()
            ? ""
            : "; the recorded launch did not finish either";
    if (attempt.placement.has_value() &&
        attempt.placement->has_untranslatable()) {
      return Conclude(attempt, pb::INCOMPLETE, Untranslatable(attempt));
    }
    if (attempt.placement.has_value() && plan_.inputs_in_doubt &&
        plan_.entry->completion.has_value()) {
      return Conclude(attempt, pb::INCOMPLETE, *plan_.doubt);
    }
    if (absl::IsDeadlineExceeded(status)) {
      return Conclude(
          attempt, pb::FAILED,
          attempt.placement.has_value()
              ? absl::StrCat("timeout: the kernel did not finish in ",
                             options_.timeout.count(), " s (see --timeout)",
                             as_recorded)
              : "timeout: the image did not finish loading");
    }
    if (!BadAddress(attempt).has_value()) {
      if (!attempt.death.has_value()) {
        // A GPU's driver does not say what the kernel touched.
        if (const auto cause = UncapturedTarget();
            cause.has_value() && attempt.placement.has_value() &&
            plan_.entry->completion.has_value()) {
          return Conclude(attempt, pb::INCOMPLETE,
                          absl::StrCat(*cause, "; ", status.message()));
        }
        return Conclude(attempt, pb::FAILED,
                        absl::StrCat(status.message(), as_recorded));
      }
      return Conclude(attempt, pb::FAILED,
                      absl::StrCat(attempt.placement.has_value()
                                       ? "the kernel ended its process with "
                                       : "loading the launch ended in ",
                                   attempt.death->Describe(), as_recorded));
    }
    const Attempt other =
        options_.may_investigate ? RunPlacedOtherwise(attempt) : attempt;
    if (auto missing = MissingMemory(relocates() ? attempt : other)) {
      return Conclude(attempt, pb::INCOMPLETE, *missing);
    }
    if (relocates() && other.matches() && plan_.expected.has_value()) {
      return Conclude(attempt, pb::INCOMPLETE, std::string(kNeedsItsAddresses));
    }
    return Conclude(
        attempt, pb::FAILED,
        absl::StrCat(attempt.death.has_value()
                         ? absl::StrCat(attempt.death->Describe(), " at ")
                         : "the kernel wrote outside its variables, at ",
                     DescribeBadAddress(plan_, attempt, other), as_recorded));
  }

  // The recorder knows no types, and can take numbers for an address.
  bool MayHoldAddress(const std::string& name) const {
    const auto variable =
        std::ranges::find(plan_.variables, name, &LaunchPlan::Variable::name);
    return variable == plan_.variables.end() || variable->type == nullptr ||
           omprr::MayHoldAddress(*variable->type);
  }

  // What the recorder saw that could lead the kernel out of the captured
  // memory.
  std::optional<std::string> UncapturedTarget() const {
    for (const pb::Caveat& caveat : plan_.entry->launch.caveats()) {
      if (caveat.kind() == pb::Caveat::DEVICE_HEAP &&
          MayHoldAddress(caveat.subject())) {
        return DescribeCaveat(caveat);
      }
    }
    return std::nullopt;
  }

  Judgement ConfirmMatch(Attempt attempt) {
    std::vector<uint64_t> nanoseconds = {attempt.run->duration_nanoseconds()};
    for (int run = 2; run <= options_.repetitions; ++run) {
      pb::Request request = attempt.request;
      request.set_schedule(run - 1);
      Attempt again = Run(request);
      if (!again.is_clean()) return ExplainFailure(again);
      if (!again.matches()) return Nondeterministic(again, run);
      nanoseconds.push_back(again.run->duration_nanoseconds());
      if (IsWorse(again, attempt)) attempt = std::move(again);
    }
    Judgement judgement = WeighMatch(attempt);
    judgement.nanoseconds = std::move(nanoseconds);
    return judgement;
  }

  Judgement WeighMatch(const Attempt& attempt) const {
    if (attempt.run->has_opaque_pointer()) {
      return Conclude(
          attempt, pb::INCOMPLETE,
          absl::StrCat(
              "the kernel stores in ", attempt.run->opaque_pointer(),
              " an address in the device heap, or in other memory that "
              "is not captured, so what lies there was not compared"));
    }
    if (attempt.placement->has_untranslatable()) {
      return Conclude(attempt, pb::INCOMPLETE, Untranslatable(attempt));
    }
    // An allocator may well hand out the same address twice.
    for (const pb::Caveat& caveat : plan_.entry->completion->caveats()) {
      if (caveat.kind() == pb::Caveat::DEVICE_HEAP &&
          MayHoldAddress(caveat.subject())) {
        return Conclude(attempt, pb::INCOMPLETE, DescribeCaveat(caveat));
      }
    }
    if (plan_.doubt.has_value()) {
      return Conclude(attempt, pb::INCOMPLETE, *plan_.doubt);
    }
    return Conclude(attempt, VerdictOf(attempt.run->differences()));
  }

  Judgement ExplainMismatch(const Attempt& attempt) {
    if (auto doubt = DoubtAboutInputs(attempt))
      return Conclude(attempt, pb::INCOMPLETE, *doubt);
    // In place, a host pointer can land in the rest of a captured page.
    if (!relocates() && !plan_.inputs.foreign_pointers().empty()) {
      if (auto missing = MissingMemory(RunPlacedOtherwise(attempt))) {
        return Conclude(attempt, pb::INCOMPLETE, *missing);
      }
    }
    // A race could match once by luck.
    if (relocates() && RunPlacedOtherwise(attempt).matches() &&
        RunPlacedOtherwise(attempt).matches()) {
      return Conclude(attempt, pb::INCOMPLETE, std::string(kNeedsItsAddresses));
    }
    if (attempt.request.rewrite_up_to() > pb::DISTINCT_ADDRESS) {
      return Conclude(attempt, pb::INCOMPLETE, std::string(kPointersInDoubt));
    }

    pb::Request request = attempt.request;
    request.set_send_chunks(false);
    const bool is_quick =
        !device_.simulated() &&
        attempt.run->duration_nanoseconds() < kQuickKernelNanoseconds &&
        plan_.entry->launch.bytes_read() < kQuickKernelBytes;
    const int runs =
        std::max(options_.repetitions, is_quick ? kRunsToShowARace : 3);
    for (int run = 2; run <= runs; ++run) {
      request.set_schedule(run - 1);
      if (!SameOutputs(attempt, Run(request))) {
        return Nondeterministic(attempt, run);
      }
    }
    request.clear_schedule();
    return Different(attempt, request);
  }

  Judgement Different(const Attempt& attempt, pb::Request request) {
    const bool is_same_code =
        plan_.images[0].code->hash == plan_.entry->launch.image_hash();
    Judgement judgement = Conclude(attempt, pb::DIFFERENT);
    if (!attempt.run->approximate_instructions().empty()) {
      judgement.notes.push_back(absl::StrCat(
          "on hardware the last bits may be other than these, because of ",
          attempt.run->approximate_instructions()));
    }
    request.set_other_filler(true);
    const Attempt other_filler = Run(request);
    if (!SameOutputs(attempt, other_filler)) {
      if (!SameOutputs(other_filler, Run(request))) {
        return Nondeterministic(attempt, 0);
      }
      judgement.reason =
          "the kernel reads outside its variables, and its result depends on "
          "what lies there";
      const std::optional<std::string> cause = UncapturedTarget();
      if (cause.has_value()) absl::StrAppend(&judgement.reason, "; ", *cause);
      if (is_same_code || cause.has_value()) judgement.verdict = pb::INCOMPLETE;
    } else if (std::ranges::any_of(plan_.variables,
                                   &LaunchPlan::Variable::poisoned)) {
      judgement.notes.emplace_back(
          "a poisoned variable must be one that the kernel overwrites whole, "
          "without reading it");
    } else if (device_.has_offload_index() && judgement.moved_allocations > 0) {
      WeighLostAddresses(is_same_code, judgement);
    } else if (is_same_code) {
      judgement.notes.emplace_back(
          "the code is the recorded code, so the result depends on more than "
          "its inputs: the order of threads, the time, or the libraries");
      if (suspects_addresses_) judgement.notes.emplace_back(kMayUseAnAddress);
    }
    if (is_same_code && plan_.entry->launch.origin() == pb::Launch::IMPORTED) {
      judgement.notes.emplace_back(
          "or the imported recording is at fault: its recorder may not have "
          "waited for pending copies or other threads, memory may point into "
          "the image, or an argument may be wrong");
    }
    if (plan_.doubt.has_value()) judgement.notes.push_back(*plan_.doubt);
    return judgement;
  }

  // liboffload never grants the recorded addresses, so no run can rule them
  // out.
  void WeighLostAddresses(bool is_same_code, Judgement& judgement) const {
    std::string doubt = absl::StrCat(
        "liboffload had to move the memory, which changes the result of a "
        "kernel that uses an address as a number; replay it with --device ",
        device_.backend());
    const pb::Geometry& recorded = plan_.entry->launch.geometry();
    const pb::Geometry& used = judgement.run->geometry();
    if (is_same_code && used.blocks() == recorded.blocks() &&
        used.threads() == recorded.threads()) {
      judgement.verdict = pb::INCOMPLETE;
      judgement.reason = std::move(doubt);
    } else {
      judgement.notes.push_back(std::move(doubt));
    }
  }

  // `run` is the first that disagreed, or 0.
  Judgement Nondeterministic(const Attempt& attempt, int run) const {
    Judgement judgement = Conclude(
        attempt, pb::NONDETERMINISTIC,
        absl::StrCat(run == 0 ? "a later run" : absl::StrCat("run ", run),
                     " disagreed with the first, from the same inputs on the "
                     "same device"));
    // Memory that has to move may land elsewhere in each run.
    if (suspects_addresses_) judgement.notes.emplace_back(kMayUseAnAddress);
    return judgement;
  }

  static std::string Untranslatable(const Attempt& attempt) {
    return absl::StrCat(attempt.placement->untranslatable(),
                        " points at code or constants that this image does "
                        "not have under the same name");
  }

  static constexpr std::string_view kNeedsItsAddresses =
      "it matches only at its recorded addresses, so it uses an address as a "
      "number; replay it without --relocate";

  static constexpr std::string_view kMayUseAnAddress =
      "no run had the recorded addresses, which changes the result of a kernel "
      "that uses an address as a number";

  static constexpr std::string_view kPointersInDoubt =
      "its memory had to move, and pointers could not be told from numbers; "
      "record a PIE program, or one built with -g";

  const LaunchPlan& plan_;
  const pb::Device& device_;
  Worker& worker_;
  const JudgeOptions& options_;
  // Until a run matches, or has the recorded addresses.
  bool suspects_addresses_ = true;
};

}  // namespace

Judgement Judge(const LaunchPlan& plan, const pb::Device& device,
                Worker& worker, const JudgeOptions& options) {
  return Trial(plan, device, worker, options).Decide();
}

}  // namespace omprr
