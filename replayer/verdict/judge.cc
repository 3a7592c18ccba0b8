#include "replayer/verdict/judge.h"

#include <algorithm>
#include <cstdint>

#include "replayer/verdict/findings.h"

namespace omprr {
namespace {

// What a piece of evidence does to a verdict.
enum class Force : uint8_t {
  kSkips,
  kDamages,
  // The kernel could not be started.
  kPrevents,
  // Neither a match, a mismatch nor a fault proves anything.
  kVoids,
  // The kernel went wrong.
  kFails,
  // There is nothing to compare with.
  kWithholds,
  kDoubtsMismatch,
  kDisagrees,
  // A mismatch, whatever the outputs are.
  kDiffers,
  // A mismatch of the size of the evidence's spreads, which a tolerance may
  // cover.
  kDiffersElsewhere,
  // The cause of a mismatch. It also casts doubt on a match.
  kExplains,
  kDoubtsMatch,
  // The outputs could be anywhere within the evidence's spreads.
  kBlurs,
  kNone,
};

// It has no default, so that a new reason does not compile until it is here.
Force ForceOf(pb::Reason reason) {
  switch (reason) {
    case pb::SKIPPED_BY_POLICY:
      return Force::kSkips;
    case pb::DAMAGED_FILE:
      return Force::kDamages;
    case pb::NO_CODE:
    case pb::DEVICE_ERROR:
      return Force::kPrevents;
    case pb::CANNOT_BIND:
    case pb::UNIFIED_MEMORY:
    case pb::MISSING_INPUT:
    case pb::HIDDEN_STATE:
    case pb::OVERLAPPED:
    case pb::UNSEEN_ALLOCATIONS:
    case pb::REPLACED_CODE:
    case pb::HOST_POINTER_FOLLOWED:
    case pb::HOST_POINTER_SUSPECTED:
    case pb::HOST_BOUNDS_UNKNOWN:
    case pb::HOST_INTERFERENCE:
    case pb::DEVICE_HEAP:
    case pb::UNCAPTURED_ALLOCATION:
    case pb::READS_UNCAPTURED_MEMORY:
    case pb::FUNCTION_POINTER:
    case pb::UNKNOWN_GEOMETRY:
    case pb::UNTRANSLATABLE_POINTER:
    case pb::INITIALISER_AMBIGUOUS:
    case pb::NEEDS_ITS_ADDRESSES:
    case pb::MISSING_LAUNCH:
    case pb::SAME_EXECUTION:
    case pb::DOUBTED_IN_REPLAY:
      return Force::kVoids;
    case pb::FAULT:
    case pb::TIMEOUT:
    case pb::STRAY_WRITE:
    case pb::FAILED_IN_REPLAY:
      return Force::kFails;
    case pb::NEVER_FINISHED:
    case pb::NOT_COMPARED:
    case pb::REFERENCE_UNUSABLE:
    case pb::RAN_ON_HOST:
      return Force::kWithholds;
    case pb::ADDRESSES_REFUSED:
    case pb::POINTERS_AMBIGUOUS:
      return Force::kDoubtsMismatch;
    case pb::RUNS_DISAGREE:
      return Force::kDisagrees;
    case pb::OUTPUTS_DIFFER:
    case pb::LEAVES_UNWRITTEN:
    case pb::READS_UNWRITTEN:
    case pb::INPUTS_DIFFER:
    case pb::SEQUENCE_DIFFERS:
      return Force::kDiffers;
    case pb::DIFFERS_ON_DERIVED_INPUTS:
      return Force::kDiffersElsewhere;
    case pb::READS_OUTSIDE:
      return Force::kExplains;
    case pb::MISSING_OUTPUT:
    case pb::HOST_POINTER_UNCHECKED:
    case pb::STORES_UNCAPTURED_ADDRESS:
    case pb::NO_EFFECT:
    case pb::NEW_VARIABLE:
    case pb::LOST_VARIABLE:
    case pb::INITIALISER_UNCHECKED:
    case pb::UNWRITTEN_UNCHECKED:
    case pb::NOT_CHECKED:
      return Force::kDoubtsMatch;
    case pb::APPROXIMATE_INSTRUCTION:
      return Force::kBlurs;
    case pb::REMARK:
    case pb::DERIVED_INPUTS:
      return Force::kNone;
  }
  return Force::kVoids;
}

const Evidence* FirstWith(const Dossier& dossier, Force force) {
  const auto found =
      std::ranges::find(dossier.evidence(), force,
                        [](const Evidence& e) { return ForceOf(e.reason); });
  return found == dossier.evidence().end() ? nullptr : &*found;
}

bool Covers(const Tolerance& tolerance, const pb::Evidence::Spread& spread) {
  return spread.has_ulp() &&
         ((tolerance.ulp && spread.ulp() <= *tolerance.ulp) ||
          (tolerance.absolute && spread.absolute() <= *tolerance.absolute) ||
          (tolerance.relative && spread.relative() <= *tolerance.relative));
}

bool Expects(const Allowance& allowance, bool varies) {
  return allowance.expected_because && (allowance.may_vary || !varies);
}

class Trial {
 public:
  Trial(const Dossier& dossier, const Allowances& allowances)
      : dossier_(dossier), allowances_(allowances) {
    if (dossier.differences.has_value()) {
      judgement_.mutable_differences()->Assign(dossier.differences->begin(),
                                               dossier.differences->end());
    }
  }

  pb::Judgement Finish() && {
    Decide();
    for (const Evidence& evidence : dossier_.evidence()) {
      *judgement_.add_evidence() = Stored(evidence);
      if (&evidence != decisive_) judgement_.add_notes(evidence.text);
    }
    if (judgement_.verdict() != pb::SKIPPED) AddFindings();
    return std::move(judgement_);
  }

 private:
  void Decide() {
    if (Rule(Force::kSkips, pb::SKIPPED) || Rule(Force::kDamages, pb::FAILED) ||
        Rule(Force::kPrevents, pb::FAILED) ||
        Rule(Force::kVoids, pb::INCOMPLETE) ||
        Rule(Force::kFails, pb::FAILED) ||
        Rule(Force::kWithholds, pb::INCOMPLETE)) {
      return;
    }
    const bool varies = FirstWith(dossier_, Force::kDisagrees) != nullptr;
    const bool differs = FirstWith(dossier_, Force::kDiffers) != nullptr ||
                         FindUncovered(Force::kDiffersElsewhere) != nullptr;
    if (varies || differs ||
        std::ranges::any_of(judgement_.differences(),
                            &pb::Difference::beyond_tolerance)) {
      return DecideMismatch(NoteExpectations(varies));
    }
    if (!dossier_.differences.has_value()) {
      if (Rule(Force::kDoubtsMatch, pb::INCOMPLETE)) return;
      judgement_.set_verdict(pb::INCOMPLETE);
      judgement_.set_reason_code(pb::NOT_COMPARED);
      judgement_.set_reason("its outputs were not compared");
      return;
    }
    DecideMatch();
  }

  void DecideMismatch(bool is_expected) {
    if (Rule(Force::kDoubtsMismatch, pb::INCOMPLETE)) return;
    // What the policy does not expect to differ must still be shown to match.
    if (is_expected && RuleOnDoubts()) {
      return;
    }
    judgement_.set_expected(is_expected);
    if (Rule(Force::kDisagrees, pb::NONDETERMINISTIC) ||
        Rule(Force::kDiffers, pb::DIFFERENT) ||
        Rule(Force::kExplains, pb::DIFFERENT)) {
      return;
    }
    if (const Evidence* elsewhere = FindUncovered(Force::kDiffersElsewhere))
      return Conclude(*elsewhere, pb::DIFFERENT);
    judgement_.set_verdict(pb::DIFFERENT);
    judgement_.set_reason_code(pb::OUTPUTS_DIFFER);
  }

  void DecideMatch() {
    if (RuleOnDoubts()) return;
    if (const Evidence* blur = FindUncovered(Force::kBlurs)) {
      judgement_.set_expected(true);
      return Conclude(*blur, pb::INCOMPLETE);
    }
    const bool is_exact =
        !Differs() && FirstWith(dossier_, Force::kBlurs) == nullptr &&
        FirstWith(dossier_, Force::kDiffersElsewhere) == nullptr;
    judgement_.set_verdict(is_exact ? pb::IDENTICAL : pb::WITHIN_TOLERANCE);
  }

  void AddFindings() {
    for (const pb::Finding& found : dossier_.findings) {
      pb::Finding& finding = *judgement_.add_findings() = found;
      finding.clear_expected_because();
      const Allowance allowance = AllowanceFor(finding.variable());
      if (const auto reason = allowance.expected_findings.find(finding.kind());
          reason != allowance.expected_findings.end())
        finding.set_expected_because(reason->second);
    }
  }

  bool Differs() const { return !judgement_.differences().empty(); }

  Allowance AllowanceFor(const std::string& variable) const {
    return allowances_ == nullptr ? Allowance() : allowances_(variable);
  }

  // Whether the policy expects some differences, and tolerates the rest.
  bool NoteExpectations(bool varies) {
    bool expects_some = false;
    bool allows_all = true;
    for (pb::Difference& difference : *judgement_.mutable_differences()) {
      const Allowance allowance = AllowanceFor(difference.variable());
      if (Expects(allowance, varies)) {
        difference.set_expected_because(*allowance.expected_because);
        expects_some = true;
      } else if (difference.beyond_tolerance() > 0) {
        allows_all = false;
      }
    }
    // Something varies, and it is none of the variables that may.
    if (varies && !expects_some) return false;
    for (const Evidence& evidence : dossier_.evidence()) {
      if (ForceOf(evidence.reason) != Force::kDiffersElsewhere) continue;
      allows_all &= !evidence.spreads.empty();
      for (const pb::Evidence::Spread& spread : evidence.spreads) {
        const Allowance allowance = AllowanceFor(spread.variable());
        expects_some |= Expects(allowance, varies);
        allows_all &=
            Expects(allowance, varies) || Covers(allowance.tolerance, spread);
      }
    }
    for (const Evidence& evidence : dossier_.evidence()) {
      if (ForceOf(evidence.reason) != Force::kDiffers) continue;
      const bool is_expected =
          !evidence.spreads.empty() &&
          std::ranges::all_of(evidence.spreads, [&](const auto& spread) {
            return Expects(AllowanceFor(spread.variable()), varies);
          });
      expects_some |= is_expected;
      allows_all &= is_expected;
    }
    return expects_some && allows_all && dossier_.differences.has_value();
  }

  // Evidence of that force whose spreads lie beyond their tolerances.
  const Evidence* FindUncovered(Force force,
                                bool beyond_expectations = false) const {
    const auto is_allowed = [&](const pb::Evidence::Spread& spread) {
      const Allowance allowance = AllowanceFor(spread.variable());
      return Covers(allowance.tolerance, spread) ||
             (beyond_expectations && allowance.expected_because.has_value());
    };
    for (const Evidence& evidence : dossier_.evidence()) {
      if (ForceOf(evidence.reason) == force &&
          (evidence.spreads.empty() ||
           !std::ranges::all_of(evidence.spreads, is_allowed))) {
        return &evidence;
      }
    }
    return nullptr;
  }

  // Those that keep a match from passing.
  bool RuleOnDoubts() {
    if (Rule(Force::kDoubtsMatch, pb::INCOMPLETE) ||
        Rule(Force::kExplains, pb::INCOMPLETE))
      return true;
    const Evidence* blur =
        FindUncovered(Force::kBlurs, /*beyond_expectations=*/true);
    if (blur != nullptr) Conclude(*blur, pb::INCOMPLETE);
    return blur != nullptr;
  }

  // Gives the verdict if there is evidence of that force.
  bool Rule(Force force, pb::Verdict verdict) {
    const Evidence* evidence = FirstWith(dossier_, force);
    if (evidence != nullptr) Conclude(*evidence, verdict);
    return evidence != nullptr;
  }

  void Conclude(const Evidence& evidence, pb::Verdict verdict) {
    decisive_ = &evidence;
    judgement_.set_verdict(verdict);
    judgement_.set_reason_code(evidence.reason);
    judgement_.set_reason(evidence.text);
  }

  const Dossier& dossier_;
  const Allowances& allowances_;
  const Evidence* decisive_ = nullptr;
  pb::Judgement judgement_;
};

}  // namespace

pb::Judgement Judge(const Dossier& dossier, const Allowances& allowances) {
  return Trial(dossier, allowances).Finish();
}

bool IsVoid(const Dossier& dossier) {
  return std::ranges::any_of(dossier.evidence(), [](const Evidence& evidence) {
    return ForceOf(evidence.reason) <= Force::kWithholds;
  });
}

bool IsVerified(const pb::Judgement& judgement) {
  return judgement.verdict() == pb::IDENTICAL ||
         judgement.verdict() == pb::WITHIN_TOLERANCE;
}

bool Passes(const pb::Judgement& judgement) {
  return !HasErrors(judgement) &&
         (IsVerified(judgement) || judgement.expected() ||
          judgement.verdict() == pb::SKIPPED);
}

bool Diverges(const pb::Judgement& judgement) {
  return !judgement.expected() && (judgement.verdict() == pb::DIFFERENT ||
                                   judgement.verdict() == pb::NONDETERMINISTIC);
}

int Severity(const pb::Judgement& judgement) {
  if (HasErrors(judgement)) return 6;
  if (judgement.expected()) return 3;
  switch (judgement.verdict()) {
    case pb::SKIPPED:
      return 0;
    case pb::IDENTICAL:
      return 1;
    case pb::WITHIN_TOLERANCE:
      return 2;
    case pb::FAILED:
    case pb::INCOMPLETE:
      return 4;
    case pb::DIFFERENT:
    case pb::NONDETERMINISTIC:
      break;
  }
  return 5;
}

}  // namespace omprr
