// Takes away one kind of cause after another, until the two sides agree. Then
// it puts each back alone, to see which of them reach the outputs.

#include "replayer/explain/causes/finder.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <map>
#include <set>

#include "absl/strings/str_cat.h"
#include "base/text.h"
#include "replayer/explain/causes/bench.h"
#include "replayer/explain/causes/cause_text.h"
#include "replayer/explain/causes/control_flow.h"
#include "replayer/explain/causes/relaxed_lines.h"
#include "replayer/explain/rig.h"

namespace omprr {
namespace {

using Outcome = Bench::Outcome;

// With more causes than these, like ones are put back together.
constexpr size_t kMostSingleTrials = 8;
constexpr size_t kMostOrderTrials = 6;
constexpr int kOtherSchedules = 3;

// A site that gave different results from equal operands.
struct Deviation {
  int pair;
  // The side whose own result was replaced.
  int side;
  pb::Cause cause;
};

// Makes every partial sum of the terms exact, with room to spare.
double RounderFor(const TraceRow& row, int precision) {
  constexpr int kSpareBits = 2;
  int exponent = 0;
  std::frexp(std::bit_cast<double>(row.largest) * row.count, &exponent);
  const double rounder =
      std::ldexp(1.5, exponent + kSpareBits - precision + 52);
  return std::isfinite(rounder) ? rounder : 0;
}

class Finder {
 public:
  Finder(Side& first, Side& second, const FinderOptions& options,
         pb::Explanation& explanation)
      : options_(options),
        lines_(options.compares_builds
                   ? PairLines(first.listing(), second.listing())
                   : std::vector<Pair>()),
        changed_(ChangedLines(first.listing(), second.listing(), lines_)),
        bench_(first, second, lines_),
        explanation_(explanation) {}

  bool Find() {
    if (!Survey()) return false;
    TreatOperations();
    if (options_.is_nondeterministic) TryOtherSchedules();
    if (!Agree()) TreatSums();
    if (!Agree()) TreatArithmetic();
    if (!Agree() && changed_.empty()) TreatGeometry();
    if (!IsClean(outcome_)) return Fail(outcome_);

    const bool agrees = Agree();
    NameDeviations(agrees);
    if (agrees && treatment_.is_serial) NameSerialCauses();
    if (agrees && !treatment_.is_serial) NameSums();
    if (!agrees) NameRest();
    FindFirstBranch(bench_, survey_, treatment_, agrees, explanation_);
    return agrees ? AccountForTracing() : !changed_.empty();
  }

 private:
  const pb::Site& site(int pair) const { return bench_.site(pair); }
  const TraceRow& Row(const Outcome& outcome, int side, int pair) const {
    return bench_.Row(outcome, side, pair);
  }
  const std::string& name(int side) const { return bench_.side(side).name(); }
  bool IsSum(int pair) const { return site(pair).has_sum_precision(); }
  bool Ran(int pair) const {
    return Row(survey_, 0, pair).count + Row(survey_, 1, pair).count > 0;
  }

  std::vector<int> Pairs(auto test) const {
    std::vector<int> pairs;
    for (int pair = 0; pair < bench_.size(); ++pair) {
      if (test(pair)) pairs.push_back(pair);
    }
    return pairs;
  }

  std::vector<int> PairsWith(TraceMode mode) const {
    return Pairs(
        [&](int pair) { return (treatment_.modes[pair] & mode) != 0; });
  }

  static bool HaveSameOutputs(const Outcome& outcome) {
    return SameValues(outcome[0].attempt, outcome[1].attempt);
  }

  // An exact sum hides the low bits of its terms, so those are compared too.
  bool Agree() const {
    return HaveSameOutputs(outcome_) &&
           std::ranges::all_of(PairsWith(kModeExactSum), [&](int pair) {
             return !bench_.is_whole(pair) || Row(outcome_, 0, pair).terms ==
                                                  Row(outcome_, 1, pair).terms;
           });
  }

  bool Fail(const Outcome& outcome) {
    const int side = outcome[0].is_clean();
    const absl::Status& status = outcome[side].attempt.run.status();
    explanation_.add_notes(absl::StrCat(
        "the traced kernel did not run to its end on ", name(side), ": ",
        status.ok() ? "it wrote outside its variables" : status.message()));
    return false;
  }

  // Runs both sides as they are, and counts what is cheap to count.
  bool Survey() {
    treatment_ = bench_.Untreated();
    for (int pair = 0; pair < bench_.size(); ++pair) {
      const pb::Site::Kind kind = site(pair).kind();
      const bool is_common =
          kind == pb::Site::ARITHMETIC || kind == pb::Site::MULTIPLY_ADD ||
          kind == pb::Site::APPROXIMABLE || kind == pb::Site::CONVERSION;
      if (IsSum(pair) || !is_common) treatment_.modes[pair] = kModeSum;
    }
    survey_ = bench_.Run(treatment_);
    return IsClean(survey_) || Fail(survey_);
  }

  // Both sides round each step, and the second takes the first's results for
  // maths calls. Their operands then stay equal, even in a loop that feeds on
  // its own results.
  void TreatOperations() {
    treatment_ = bench_.Untreated();
    uint64_t calls = 0;
    for (int pair = 0; pair < bench_.size(); ++pair) {
      const pb::Site::Kind kind = site(pair).kind();
      uint8_t& mode = treatment_.modes[pair];
      if (kind == pb::Site::MULTIPLY_ADD || kind == pb::Site::APPROXIMABLE)
        mode = kModeStrict;
      if (kind == pb::Site::MATHS_CALL || kind == pb::Site::CONVERSION)
        mode = kModeLead;
      if (kind == pb::Site::MATHS_CALL) calls += Row(survey_, 0, pair).count;
    }
    bench_.ExpectEntries(calls);
    outcome_ = PairsWith(kModeStrict).empty() && PairsWith(kModeLead).empty()
                   ? survey_
                   : bench_.Run(treatment_);
  }

  // An order that varies may happen to be the same on both sides.
  void TryOtherSchedules() {
    for (int i = 0; i < kOtherSchedules && Agree(); ++i) {
      bench_.UseNextSchedule();
      outcome_[1] = bench_.RunOne(1, treatment_, outcome_);
    }
  }

  void TreatSums() {
    const std::vector<int> sums =
        Pairs([&](int pair) { return IsSum(pair) && Ran(pair); });
    for (const int pair : sums) {
      treatment_.modes[pair] |= kModeExactSum | kModeSum;
      treatment_.rounders[pair] = std::max(
          RounderFor(Row(survey_, 0, pair), site(pair).sum_precision()),
          RounderFor(Row(survey_, 1, pair), site(pair).sum_precision()));
    }
    if (!sums.empty() && IsClean(outcome_)) outcome_ = bench_.Run(treatment_);
  }

  // Plain arithmetic seldom differs, and is far too common to keep in the table
  // until its sums show that it may.
  void TreatArithmetic() {
    const std::vector<int> plain = Pairs([&](int pair) {
      return site(pair).kind() == pb::Site::ARITHMETIC &&
             bench_.is_whole(pair) && !IsSum(pair);
    });
    if (plain.empty() || !IsClean(outcome_)) return;
    Treatment summed = treatment_;
    for (const int pair : plain) summed.modes[pair] |= kModeSum;
    const Outcome sums = bench_.Run(summed);
    Treatment wider = treatment_;
    for (const int pair : plain) {
      const TraceRow& a = Row(sums, 0, pair);
      const TraceRow& b = Row(sums, 1, pair);
      // Another count is a sign of the geometry, or of a branch.
      if (a.results == b.results || a.count != b.count) continue;
      wider.modes[pair] = kModeLead;
      bench_.ExpectEntries(a.count);
    }
    if (wider.modes == treatment_.modes) return;
    const Outcome outcome = bench_.Run(wider);
    const std::vector<uint8_t> before = treatment_.modes;
    for (const int pair : plain) {
      if (Row(outcome, 1, pair).deviation.order != 0)
        treatment_.modes[pair] = kModeLead;
    }
    if (treatment_.modes != before) outcome_ = bench_.Run(treatment_);
  }

  void TreatGeometry() {
    if (!IsClean(outcome_)) return;
    Treatment serial = WithoutExactSums(treatment_, PairsWith(kModeExactSum));
    serial.is_serial = true;
    Outcome outcome = bench_.Run(serial);
    if (!HaveSameOutputs(outcome)) return;
    treatment_ = std::move(serial);
    outcome_ = std::move(outcome);
  }

  static Treatment WithoutExactSums(Treatment treatment,
                                    const std::vector<int>& pairs) {
    for (const int pair : pairs)
      treatment.modes[pair] &= ~(kModeExactSum | kModeSum);
    return treatment;
  }

  std::vector<Deviation> FindDeviations() const {
    std::vector<Deviation> deviations;
    for (int pair = 0; pair < bench_.size(); ++pair) {
      const bool deviates[] = {Row(outcome_, 0, pair).deviation.order != 0,
                               Row(outcome_, 1, pair).deviation.order != 0};
      if (!deviates[0] && !deviates[1]) continue;
      // Two devices that both fuse agree.
      if (deviates[0] && deviates[1] &&
          site(pair).kind() == pb::Site::MULTIPLY_ADD)
        continue;
      const int side = deviates[1];
      pb::Site deviant = site(pair);
      deviant.set_is_fast_form(bench_.HasFastForm(pair));
      deviations.push_back(
          {pair, side,
           CauseOfDeviation(
               deviant, Row(outcome_, side, pair).deviation, name(side),
               deviates[0] && deviates[1] ? "IEEE 754" : name(1 - side),
               bench_.side(0).is_varied() || bench_.side(1).is_varied())});
    }
    return deviations;
  }

  // A side's outputs with every deviation taken away, if it gives them each
  // time.
  struct Baseline {
    Treatment treatment;
    Observation observation;
  };

  Baseline BaselineOf(int side) {
    // Exact sums could hide what a deviation does to a term.
    for (const Treatment& treatment :
         {WithoutExactSums(treatment_, PairsWith(kModeExactSum)), treatment_}) {
      Observation observation = bench_.RunOne(side, treatment, outcome_);
      if (SameValues(observation.attempt,
                     treatment.modes == treatment_.modes
                         ? outcome_[side].attempt
                         : bench_.RunOne(side, treatment, outcome_).attempt)) {
        return {treatment, std::move(observation)};
      }
    }
    return {};
  }

  // Puts the deviations of each group back alone.
  void Confirm(std::vector<Deviation>& deviations) {
    std::map<std::tuple<int, int, std::string>, std::vector<Deviation*>> groups;
    for (Deviation& deviation : deviations) {
      const int line = deviations.size() <= kMostSingleTrials
                           ? site(deviation.pair).place().line()
                           : 0;
      groups[{deviation.side, line, site(deviation.pair).operation()}]
          .push_back(&deviation);
    }
    std::map<int, Baseline> baselines;
    for (const auto& [key, group] : groups) {
      const int side = group[0]->side;
      if (!baselines.contains(side)) baselines[side] = BaselineOf(side);
      if (!baselines[side].observation.is_clean()) continue;
      Treatment treatment = baselines[side].treatment;
      for (const Deviation* deviation : group)
        treatment.modes[deviation->pair] &= ~(kModeStrict | kModeLead);
      const Observation observation = bench_.RunOne(side, treatment, outcome_);
      const bool matters =
          observation.is_clean() &&
          !SameValues(observation.attempt, baselines[side].observation.attempt);
      for (Deviation* deviation : group) {
        deviation->cause.set_confirmed(matters);
        if (observation.is_clean() && !matters)
          absl::StrAppend(deviation->cause.mutable_text(),
                          "; by itself, that does not change the outputs");
      }
    }
  }

  void NameDeviations(bool agrees) {
    std::vector<Deviation> deviations = FindDeviations();
    for (const Deviation& deviation : deviations)
      deviating_.insert(deviation.pair);
    if (agrees) Confirm(deviations);
    for (Deviation& deviation : deviations) Add(std::move(deviation.cause));
  }

  pb::Cause CauseOfOrder(int pair) const {
    const bool is_atomic = site(pair).kind() == pb::Site::ATOMIC;
    std::string text =
        is_atomic ? "the threads come to it in another order"
                  : "the threads' results are combined in another order";
    if (IsSum(pair)) {
      text = absl::StrCat(
          "the same ", Counted(Row(survey_, 0, pair).count, "term"),
          " are added in another order, which rounds otherwise");
    }
    return CauseAt(
        is_atomic ? pb::Cause::ATOMIC_ORDER : pb::Cause::REDUCTION_ORDER,
        site(pair), text);
  }

  void NameSums() {
    const std::vector<int> sums = PairsWith(kModeExactSum);
    std::vector<int> guilty;
    for (const int pair : sums) {
      if (sums.size() > 1 && sums.size() <= kMostOrderTrials &&
          !HaveSameOutputs(bench_.Run(WithoutExactSums(treatment_, {pair}))))
        guilty.push_back(pair);
    }
    for (const int pair : guilty.empty() ? sums : guilty) {
      pb::Cause cause = CauseOfOrder(pair);
      cause.set_confirmed(true);
      Add(std::move(cause));
    }
  }

  pb::Cause CauseOfGeometry(int pair) const {
    if (site(pair).kind() == pb::Site::WARP) {
      const auto lanes = [&](int side) {
        const pb::Device& device = bench_.side(side).device();
        return absl::StrCat(
            device.has_limits() ? device.limits().warp_size() : 1, " on ",
            name(side));
      };
      return CauseAt(
          pb::Cause::GEOMETRY, site(pair),
          absl::StrCat("the kernel depends on the warp size, which is ",
                       lanes(0), " and ", lanes(1)));
    }
    pb::Cause cause = CauseAt(pb::Cause::GEOMETRY, site(pair),
                              "the kernel depends on the number of teams or "
                              "threads; the example has the largest results");
    for (const int side : {0, 1})
      AddExample(site(pair), {}, Row(survey_, side, pair).largest, name(side),
                 cause);
    return cause;
  }

  bool Differs(int pair) const {
    const TraceRow& a = Row(survey_, 0, pair);
    const TraceRow& b = Row(survey_, 1, pair);
    // A query that more threads make may still give each the same answer.
    return site(pair).kind() == pb::Site::GEOMETRY
               ? a.results * b.count != b.results * a.count
               : a.results != b.results;
  }

  // What could make many threads give other outputs than one does.
  std::vector<pb::Cause> SerialSuspects() const {
    std::vector<pb::Cause> suspects;
    const auto warp_size = [&](int side) {
      return bench_.side(side).device().limits().warp_size();
    };
    for (const int pair : Pairs([&](int i) { return Ran(i); })) {
      const pb::Site::Kind kind = site(pair).kind();
      const bool is_geometry =
          (kind == pb::Site::GEOMETRY && Differs(pair)) ||
          (kind == pb::Site::WARP && warp_size(0) != warp_size(1));
      if (is_geometry && !options_.is_nondeterministic)
        suspects.push_back(CauseOfGeometry(pair));
      if (kind == pb::Site::ATOMIC || kind == pb::Site::REDUCTION ||
          (IsSum(pair) && Differs(pair)))
        suspects.push_back(CauseOfOrder(pair));
    }
    return suspects;
  }

  void NameSerialCauses() {
    std::vector<pb::Cause> suspects = SerialSuspects();
    if (suspects.empty()) {
      explanation_.set_needs_threads(true);
      return Add(
          CauseWithoutLine(pb::Cause::UNKNOWN,
                           "the difference goes when both sides run on one "
                           "thread, so the kernel has a race, or "
                           "depends on how its iterations are shared out"));
    }
    // One thread takes them all away at once, and so cannot tell them apart.
    const bool is_one_kind =
        std::ranges::all_of(suspects, [&](const pb::Cause& cause) {
          return cause.kind() == suspects[0].kind();
        });
    if (!is_one_kind)
      explanation_.add_notes(
          "the difference goes when both sides run on one thread, which takes "
          "away several possible causes at once");
    for (pb::Cause& cause : suspects) {
      cause.set_confirmed(is_one_kind);
      Add(std::move(cause));
    }
  }

  void NameRest() {
    for (const Pair& line : changed_) {
      const bool is_gone = line.second < 0;
      pb::Cause cause = CauseAt(
          pb::Cause::CHANGED_CODE,
          bench_.side(!is_gone).listing().lines(is_gone ? line.first
                                                        : line.second),
          is_gone ? "the new build lacks this line of the recorded one"
                  : "this line computes something else in the new build");
      // The recorded build is the new one with that line put back.
      cause.set_confirmed(changed_.size() == 1);
      Add(std::move(cause));
    }
    if (!changed_.empty()) return;
    for (const int pair :
         Pairs([&](int i) { return Ran(i) && !bench_.is_whole(i); })) {
      const int side = Row(survey_, 1, pair).count > 0;
      if (site(pair).kind() == pb::Site::MATHS_CALL &&
          !deviating_.contains(pair))
        Add(CauseAt(pb::Cause::MATHS_LIBRARY, site(pair),
                    absl::StrCat("only ", name(side), " calls ",
                                 site(pair).operation(), " here")));
    }
    Add(CauseWithoutLine(
        pb::Cause::UNKNOWN,
        outcome_[0].trace.table_overflowed
            ? "the kernel makes more maths calls than omprr can hold the "
              "results of; record a smaller problem to confirm the causes"
            : absl::StrCat("the outputs still differ with every cause that "
                           "omprr can test taken away; look for ",
                           options_.compares_builds
                               ? "a changed initialiser, "
                               : "code that differs by target, ",
                           "undefined behaviour, or a fault of the compiler")));
  }

  // Tracing keeps the compiler from contracting across statements, and from
  // using fast maths. Returns whether all that it hid has been explained.
  bool AccountForTracing() {
    std::vector<int> disturbed;
    for (const int side : {0, 1}) {
      if (!SameValues(survey_[side].attempt, bench_.side(side).Untraced()))
        disturbed.push_back(side);
    }
    if (disturbed.empty()) return true;
    Treatment needed = treatment_;
    for (int pair = 0; pair < bench_.size(); ++pair) {
      if (!deviating_.contains(pair) &&
          site(pair).kind() != pb::Site::MATHS_CALL)
        needed.modes[pair] &= ~(kModeStrict | kModeLead);
    }
    if (FindRelaxedLines(bench_, needed, lines_, explanation_)) return true;
    // The order of threads is not the same from run to run either.
    if (HasOrderCause(explanation_)) return true;
    for (const int side : disturbed) {
      explanation_.add_notes(absl::StrCat(
          "the traced kernel does not give the program's own bits on ",
          name(side), ", so the compiler's optimisations are a cause too"));
    }
    if (HaveSameOutputs(survey_)) {
      Add(CauseWithoutLine(
          pb::Cause::UNKNOWN,
          "the difference goes when the kernel is traced; look for undefined "
          "behaviour, a race, or a fault of the compiler"));
    }
    return false;
  }

  void Add(pb::Cause cause) { AddCause(std::move(cause), explanation_); }

  const FinderOptions& options_;
  const std::vector<Pair> lines_;
  const std::vector<Pair> changed_;
  Bench bench_;
  pb::Explanation& explanation_;
  Outcome survey_;
  // All that has been taken away so far, and what came of that.
  Treatment treatment_;
  Outcome outcome_;
  std::set<int> deviating_;
};

}  // namespace

bool FindCauses(Side& first, Side& second, const FinderOptions& options,
                pb::Explanation& explanation) {
  return Finder(first, second, options, explanation).Find();
}

}  // namespace omprr
