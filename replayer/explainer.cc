#include "replayer/explainer.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "base/status_macros.h"
#include "replayer/explain/causes/cause_text.h"
#include "replayer/explain/causes/finder.h"
#include "replayer/explain/causes/non_finite.h"
#include "replayer/explain/causes/rounding_runs.h"
#include "replayer/verdict/findings.h"
#include "replayer/verdict/judge.h"
#include "runtime/backends.h"

namespace omprr {
namespace {

using Sources = std::map<std::string, pb::Listing::Source>;

// The sides of one launch, from the recording to the replay.
class Inquiry {
 public:
  Inquiry(Session& session, TracedBuilds& builds,
          const Session::Outcome& outcome, const pb::Judgement& judgement,
          pb::Explanation& explanation)
      : session_(session),
        builds_(builds),
        outcome_(outcome),
        judgement_(judgement),
        explanation_(explanation) {}

  void ExplainDifference() {
    const absl::Status status = SetUpSides();
    if (!status.ok())
      return explanation_.add_notes(std::string(status.message()));
    if (const absl::Status traceable = CanTrace(); traceable.ok()) {
      explanation_.set_accounts_for_all(FindAllCauses());
    } else {
      explanation_.add_notes(
          absl::StrCat("to name lines, ", traceable.message()));
      ExplainUntraced();
    }
    MeasureRounding(*sides_.front(), Differences(), explanation_);
  }

  void ExplainNonFinite(bool is_in_recording) {
    const bool matches = IsVerified(judgement_);
    auto side = is_in_recording && !matches ? RecordedSide() : ReplayedSide();
    const absl::Status status = side.ok() ? (*side)->CanTrace() : side.status();
    if (!status.ok())
      return explanation_.add_notes(
          absl::StrCat("to name the line that makes a NaN or an infinity, ",
                       status.message()));
    FindFirstNonFinite(**side, explanation_);
    sides_.push_back(*std::move(side));
  }

  // A text that its checksum vouches for comes first, and then the new build's.
  void AddSources(Sources& sources) const {
    for (const auto& side : sides_) {
      if (!side->CanTrace().ok()) continue;
      for (const pb::Listing::Source& source : side->listing().sources()) {
        pb::Listing::Source& known = sources[source.file()];
        if (source.is_checked() || !known.is_checked()) known = source;
      }
    }
  }

 private:
  const RecordedLaunch& launch() const { return *outcome_.launch; }
  bool is_new_build() const { return !outcome_.rig->plan.is_recorded_build; }
  // The outputs match, but a card might not give them.
  bool is_approximate() const {
    return judgement_.reason_code() == pb::APPROXIMATE_INSTRUCTION;
  }

  absl::StatusOr<std::unique_ptr<TracedSide>> MakeSide(const pb::Device& device,
                                                       bool is_recorded_build,
                                                       pb::Request request) {
    std::string name = DeviceLabel(device);
    if (is_new_build())
      name = absl::StrCat(is_recorded_build ? "the recorded" : "the new",
                          " build on ", name);
    if (request.has_varied_instructions())
      name = absl::StrCat("a card that errs as ", DeviceName(device), " may");
    return TracedSide::Create(
        name,
        [this, device, is_recorded_build](PlanChoice choice) {
          choice.recorded_build = is_recorded_build;
          return session_.SetUp(outcome_, device, choice);
        },
        std::move(request), builds_);
  }

  pb::Request UsualRequest() const {
    pb::Request request = outcome_.found.attempt.request;
    request.clear_schedule();
    return request;
  }

  absl::StatusOr<std::unique_ptr<TracedSide>> ReplayedSide() {
    return MakeSide(outcome_.device, !is_new_build(),
                    outcome_.found.attempt.request);
  }

  absl::StatusOr<std::unique_ptr<TracedSide>> RecordedSide() {
    const std::vector<pb::Device> devices =
        session_.DevicesLikeRecorded(launch(), outcome_.device);
    for (const pb::Device& device : devices) {
      auto side = MakeSide(device, /*is_recorded_build=*/true, UsualRequest());
      // Another kind of device serves if it gives the recorded outputs.
      if (side.ok() && (device.backend() == launch().device->backend() ||
                        (*side)->Untraced().matches()))
        return side;
    }
    return absl::UnavailableError(absl::StrCat(
        "the launch was recorded on ", DeviceLabel(*launch().device),
        "; explain it where such a device is too, or record it on the CPU"));
  }

  // A simulator among the sides, made to err as far as a card may.
  absl::Status VaryASimulator() {
    for (const bool away_from_zero : {true, false}) {
      for (const int index : {1, 0}) {
        if (!sides_[index]->device().simulated()) continue;
        pb::Request request = UsualRequest();
        request.set_varied_instructions("*");
        request.set_away_from_zero(away_from_zero);
        ASSIGN_OR_RETURN(auto varied,
                         MakeSide(sides_[index]->device(),
                                  index == 0 || !is_new_build(), request));
        if (!varied->Untraced().is_clean() ||
            SameValues(varied->Untraced(), sides_[index]->Untraced()))
          continue;
        sides_[0] = std::move(sides_[index]);
        sides_[1] = std::move(varied);
        return absl::OkStatus();
      }
    }
    return absl::NotFoundError(
        "the approximate instructions did not move the outputs again");
  }

  absl::Status SetUpSides() {
    ASSIGN_OR_RETURN(auto recorded, RecordedSide());
    ASSIGN_OR_RETURN(auto replayed, ReplayedSide());
    sides_.push_back(std::move(recorded));
    sides_.push_back(std::move(replayed));
    if (is_approximate() && outcome_.found.attempt.matches())
      return VaryASimulator();
    if (!is_new_build() ||
        sides_[0]->device().backend() == outcome_.device.backend())
      return absl::OkStatus();
    // With a side between them, the device and the build change one at a time.
    auto between =
        MakeSide(outcome_.device, /*is_recorded_build=*/true, UsualRequest());
    if (!between.ok())
      between = MakeSide(sides_[0]->device(), /*is_recorded_build=*/false,
                         UsualRequest());
    if (between.ok()) sides_.insert(sides_.begin() + 1, *std::move(between));
    return absl::OkStatus();
  }

  absl::Status CanTrace() const {
    for (const auto& side : sides_) RETURN_IF_ERROR(side->CanTrace());
    return absl::OkStatus();
  }

  bool FindAllCauses() {
    const bool is_nondeterministic =
        judgement_.verdict() == pb::NONDETERMINISTIC;
    bool is_accounted = true;
    bool has_differed = false;
    for (size_t i = 1; i < sides_.size(); ++i) {
      TracedSide& first = *sides_[i - 1];
      TracedSide& second = *sides_[i];
      const bool is_last = i + 1 == sides_.size();
      // An order that varies may happen to be the same this time.
      if (SameValues(first.Untraced(), second.Untraced()) &&
          !(is_last && (is_nondeterministic || !has_differed)))
        continue;
      has_differed = true;
      const bool compares_builds =
          first.device().backend() == second.device().backend() &&
          first.rig().plan.image_hash != second.rig().plan.image_hash;
      is_accounted &= FindCauses(
          first, second, {compares_builds, is_nondeterministic}, explanation_);
    }
    if (explanation_.causes().empty() && is_accounted) {
      AddCause(
          CauseWithoutLine(
              pb::Cause::UNKNOWN,
              "the two sides agree now, so the result depends on more than the "
              "kernel's inputs, such as the order of threads or the machine's "
              "libraries"),
          explanation_);
    }
    if (!sides_[0]->Untraced().matches() && !HasOrderCause(explanation_)) {
      explanation_.add_notes(
          absl::StrCat(sides_[0]->name(),
                       " does not give the recorded outputs here either"));
      is_accounted = false;
    }
    return is_accounted &&
           std::ranges::count(explanation_.causes(), pb::Cause::UNKNOWN,
                              &pb::Cause::kind) == 0;
  }

  void ExplainUntraced() {
    if (is_approximate()) {
      return AddCause(CauseWithoutLine(pb::Cause::APPROXIMATE_INSTRUCTION,
                                       judgement_.reason()),
                      explanation_);
    }
    const Attempt first = sides_.front()->RunUntracedOnOneThread();
    const Attempt last = sides_.back()->RunUntracedOnOneThread();
    if (!first.is_clean() || !last.is_clean()) return;
    const char* text =
        "each side gives the same outputs on one thread as on many";
    if (SameValues(first, last)) {
      explanation_.set_needs_threads(true);
      text =
          "the difference goes when both sides run on one thread, so it comes "
          "from the order or the number of threads";
    } else if (!SameValues(first, sides_.front()->Untraced()) ||
               !SameValues(last, sides_.back()->Untraced())) {
      text =
          "the outputs depend on the order or the number of threads, and there "
          "may be other causes too";
    }
    AddCause(CauseWithoutLine(pb::Cause::UNKNOWN, text), explanation_);
  }

  // Those that a policy would have to cover, on the simulator and on a card.
  std::vector<pb::Difference> Differences() const {
    std::vector<pb::Difference> differences(judgement_.differences().begin(),
                                            judgement_.differences().end());
    std::erase_if(differences, [](const pb::Difference& difference) {
      return !difference.has_fingerprint();
    });
    const auto add = [&](const Attempt& attempt) {
      if (attempt.is_clean())
        differences.insert(differences.end(),
                           attempt.run->differences().begin(),
                           attempt.run->differences().end());
    };
    // One run of a kernel that varies can lie much nearer than the next.
    constexpr uint32_t kSchedules = 6;
    for (uint32_t schedule = 0;
         judgement_.verdict() == pb::NONDETERMINISTIC && schedule < kSchedules;
         ++schedule) {
      pb::Request request = UsualRequest();
      request.set_schedule(schedule);
      add(outcome_.rig->Run(request));
    }
    for (const auto& side : sides_) {
      if (!outcome_.found.dossier.Has(pb::APPROXIMATE_INSTRUCTION) ||
          !side->device().simulated() || side->is_varied())
        continue;
      for (const bool away_from_zero : {true, false}) {
        pb::Request request = side->request();
        request.set_varied_instructions("*");
        request.set_away_from_zero(away_from_zero);
        add(side->rig().Run(request));
      }
    }
    return differences;
  }

  Session& session_;
  TracedBuilds& builds_;
  const Session::Outcome& outcome_;
  const pb::Judgement& judgement_;
  pb::Explanation& explanation_;
  std::vector<std::unique_ptr<TracedSide>> sides_;
};

// A mistake in the program is never rounding, however small its effect.
void AddMistakes(const std::vector<pb::Finding>& findings,
                 pb::Explanation& explanation) {
  bool has_race = false;
  for (const pb::Finding& finding : findings) {
    pb::Cause::Kind kind = pb::Cause::UNKNOWN;
    if (!Fails(finding) ||
        !pb::Cause::Kind_Parse(absl::AsciiStrToUpper(finding.kind()), &kind))
      continue;
    pb::Cause cause = CauseWithoutLine(kind, finding.text());
    cause.set_remedy(finding.remedy());
    if (finding.has_line()) {
      cause.set_file(finding.file());
      cause.set_line(finding.line());
    }
    cause.set_confirmed(kind == pb::Cause::RACE ? explanation.needs_threads()
                                                : finding.confirmed());
    AddCause(std::move(cause), explanation);
    has_race |= kind == pb::Cause::RACE;
    explanation.clear_variables();
    explanation.set_within_rounding(false);
  }
  if (!has_race || !explanation.needs_threads()) return;
  auto& causes = *explanation.mutable_causes();
  causes.erase(std::remove_if(causes.begin(), causes.end(),
                              [](const pb::Cause& cause) {
                                return cause.kind() == pb::Cause::UNKNOWN &&
                                       !cause.has_line();
                              }),
               causes.end());
  if (explanation.has_accounts_for_all())
    explanation.set_accounts_for_all(true);
}

void AddSourceLine(const Sources& sources, pb::Cause& cause) {
  const auto source = sources.find(cause.file());
  if (source == sources.end() || !source->second.has_text()) return;
  const std::vector<std::string_view> lines =
      absl::StrSplit(source->second.text(), '\n');
  if (cause.line() - 1 < lines.size())
    cause.set_source(
        std::string(absl::StripAsciiWhitespace(lines[cause.line() - 1])));
}

}  // namespace

void Explainer::Explain(const Session::Outcome& recorded,
                        bool recorded_non_finite,
                        pb::Report::Outcome& summary) {
  pb::Judgement judgement = summary.judgement();
  const bool is_derived =
      recorded.derived != nullptr && recorded.found.attempt.matches() &&
      (judgement.reason_code() == pb::DIFFERS_ON_DERIVED_INPUTS ||
       (judgement.reason_code() == pb::APPROXIMATE_INSTRUCTION &&
        recorded.derived->found.dossier.Has(pb::APPROXIMATE_INSTRUCTION)));
  const Session::Outcome& outcome = is_derived ? *recorded.derived : recorded;
  if (is_derived) judgement = session_.Judge(outcome);
  // The others have their reasons already.
  const bool differs =
      (Diverges(judgement) ||
       (!Passes(judgement) &&
        judgement.reason_code() == pb::APPROXIMATE_INSTRUCTION)) &&
      judgement.reason_code() != pb::READS_OUTSIDE &&
      judgement.reason_code() != pb::LEAVES_UNWRITTEN &&
      judgement.reason_code() != pb::READS_UNWRITTEN;
  const bool replayed_non_finite = std::ranges::any_of(
      judgement.differences(), &pb::Difference::has_first_non_finite_index);
  const bool can_run = outcome.found.attempt.is_clean();
  if (!HasErrors(judgement) && (!can_run || (!differs && !recorded_non_finite)))
    return;

  pb::Explanation& explanation = *summary.mutable_explanation();
  Inquiry inquiry(session_, builds_, outcome, judgement, explanation);
  if (can_run && differs) inquiry.ExplainDifference();
  if (can_run && (recorded_non_finite || replayed_non_finite))
    inquiry.ExplainNonFinite(!replayed_non_finite);
  // A race can pass for an order of addition, so every difference is checked.
  if (differs && outcome.device.simulated() && judgement.findings().empty()) {
    AddMistakes(session_.FindMistakes(outcome), explanation);
  } else {
    AddMistakes({judgement.findings().begin(), judgement.findings().end()},
                explanation);
  }
  session_.ReleaseWorkers();

  std::ranges::sort(explanation.mutable_causes()->pointer_begin(),
                    explanation.mutable_causes()->pointer_end(), {},
                    [](const pb::Cause* cause) {
                      return std::tuple(!cause->has_line(), cause->file(),
                                        cause->line(), cause->operation(),
                                        cause->kind());
                    });
  Sources sources;
  inquiry.AddSources(sources);
  const auto add_source = [&](pb::Cause& cause) {
    AddSourceLine(sources, cause);
    if (cause.has_source()) sources_[cause.file()] = sources[cause.file()];
  };
  std::ranges::for_each(*explanation.mutable_causes(), add_source);
  if (explanation.has_first_branch())
    add_source(*explanation.mutable_first_branch());
  const pb::Kernel& kernel = *outcome.launch->kernel;
  policy_.Add(kernel,
              PositionOf(kernel.symbol(), outcome.launch->code->Kernels()),
              summary);
}

void Explainer::AddTo(pb::Report& report) const {
  for (const auto& [file, source] : sources_) {
    pb::Report::Source& added = *report.add_sources();
    added.set_file(file);
    added.set_text(source.text());
  }
  report.set_nanoseconds_compiling(builds_.nanoseconds_compiling());
}

}  // namespace omprr
