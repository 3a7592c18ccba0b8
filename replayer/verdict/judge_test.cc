#include "replayer/verdict/judge.h"

#include <map>
#include <random>

#include "gmock/gmock.h"
#include "replayer/verdict/exit_status.h"

namespace omprr {
namespace {

using testing::ElementsAre;

pb::Difference DifferenceIn(const std::string& variable, bool is_tolerated) {
  pb::Difference difference;
  difference.set_variable(variable);
  difference.set_count(1);
  difference.set_beyond_tolerance(is_tolerated ? 0 : 1);
  return difference;
}

Dossier Match() {
  Dossier dossier;
  dossier.differences.emplace();
  return dossier;
}

Dossier Mismatch(const std::string& variable = "x", bool is_tolerated = false) {
  Dossier dossier;
  dossier.differences = {DifferenceIn(variable, is_tolerated)};
  return dossier;
}

Dossier With(Dossier dossier, pb::Reason reason) {
  dossier.Add(reason, ReasonCode(reason));
  return dossier;
}

Evidence Blur(const std::string& variable, uint64_t ulp) {
  Evidence evidence = {pb::APPROXIMATE_INSTRUCTION, "sqrt.approx.f32"};
  pb::Evidence::Spread& spread = evidence.spreads.emplace_back();
  spread.set_variable(variable);
  spread.set_ulp(ulp);
  return evidence;
}

// The name of a variable says what the policy allows it.
Allowance ByName(const std::string& variable) {
  if (variable == "close") return {.tolerance = {.ulp = 2}};
  if (variable == "expected") return {.expected_because = "known"};
  if (variable == "racy")
    return {.expected_because = "known", .may_vary = true};
  return {};
}

int ExitStatusOf(std::initializer_list<pb::Judgement> judgements) {
  Tally tally;
  for (const pb::Judgement& judgement : judgements) tally.Add(judgement);
  return tally.exit_status();
}

std::vector<pb::Reason> AllReasons() {
  std::vector<pb::Reason> reasons;
  for (int i = pb::Reason_MIN; i <= pb::Reason_MAX; ++i) {
    if (pb::Reason_IsValid(i)) reasons.push_back(static_cast<pb::Reason>(i));
  }
  return reasons;
}

struct Row {
  pb::Verdict with_match;
  pb::Verdict with_mismatch;
  int exit_status_with_match;
  std::vector<std::string> codes;
};

// The codes are spelled out, since scripts and stored results depend on them.
const Row kTable[] = {
    {pb::SKIPPED, pb::SKIPPED, 3, {"skipped_by_policy"}},
    {pb::FAILED, pb::FAILED, 2, {"damaged_file"}},
    {pb::FAILED,
     pb::FAILED,
     3,
     {"no_code", "device_error", "fault", "timeout", "stray_write",
      "failed_in_replay"}},
    {pb::INCOMPLETE,
     pb::INCOMPLETE,
     3,
     {"cannot_bind",
      "unified_memory",
      "missing_input",
      "hidden_state",
      "overlapped",
      "unseen_allocations",
      "replaced_code",
      "never_finished",
      "host_pointer_followed",
      "host_pointer_suspected",
      "host_bounds_unknown",
      "host_interference",
      "device_heap",
      "uncaptured_allocation",
      "reads_uncaptured_memory",
      "function_pointer",
      "unknown_geometry",
      "untranslatable_pointer",
      "initialiser_ambiguous",
      "needs_its_addresses",
      "missing_launch",
      "not_compared",
      "same_execution",
      "reference_unusable",
      "ran_on_host",
      "doubted_in_replay"}},
    {pb::INCOMPLETE,
     pb::DIFFERENT,
     3,
     {"missing_output", "host_pointer_unchecked", "stores_uncaptured_address",
      "no_effect", "new_variable", "lost_variable", "initialiser_unchecked",
      "unwritten_unchecked", "not_checked", "reads_outside",
      "approximate_instruction"}},
    {pb::IDENTICAL,
     pb::INCOMPLETE,
     0,
     {"addresses_refused", "pointers_ambiguous"}},
    {pb::NONDETERMINISTIC, pb::NONDETERMINISTIC, 1, {"runs_disagree"}},
    {pb::DIFFERENT,
     pb::DIFFERENT,
     1,
     {"outputs_differ", "leaves_unwritten", "reads_unwritten", "inputs_differ",
      "sequence_differs", "differs_on_derived_inputs"}},
    {pb::IDENTICAL, pb::DIFFERENT, 0, {"remark", "derived_inputs"}},
};

TEST(JudgeTest, GivesEachReasonItsVerdict) {
  std::map<std::string, const Row*> rows;
  for (const Row& row : kTable) {
    for (const std::string& code : row.codes) rows[code] = &row;
  }
  EXPECT_EQ(rows.size(), AllReasons().size());
  for (const pb::Reason reason : AllReasons()) {
    SCOPED_TRACE(ReasonCode(reason));
    const Row* row = rows[ReasonCode(reason)];
    ASSERT_NE(row, nullptr);
    const pb::Judgement match = Judge(With(Match(), reason));
    EXPECT_EQ(match.verdict(), row->with_match);
    EXPECT_EQ(Judge(With(Mismatch(), reason)).verdict(), row->with_mismatch);
    EXPECT_EQ(ExitStatusOf({match}), row->exit_status_with_match);
    if (!IsVerified(match)) EXPECT_EQ(match.reason_code(), reason);
  }
}

TEST(JudgeTest, NeedsOutputsThatWereCompared) {
  EXPECT_EQ(Judge(Match()).verdict(), pb::IDENTICAL);
  EXPECT_EQ(Judge(Mismatch("x", true)).verdict(), pb::WITHIN_TOLERANCE);
  EXPECT_EQ(Judge(Mismatch()).reason_code(), pb::OUTPUTS_DIFFER);
  EXPECT_EQ(Judge(Dossier()).verdict(), pb::INCOMPLETE);
}

TEST(JudgeTest, KeepsWhatDidNotDecideAsNotes) {
  const pb::Judgement judgement =
      Judge(With(With(With(Match(), pb::REMARK), pb::FAULT), pb::OVERLAPPED));
  EXPECT_EQ(judgement.reason(), "overlapped");
  EXPECT_THAT(judgement.notes(), ElementsAre("remark", "fault"));
  EXPECT_EQ(judgement.evidence_size(), 3);
}

TEST(JudgeTest, AnExpectedDifferencePassesButIsNotVerified) {
  const pb::Judgement judgement = Judge(Mismatch("expected"), ByName);
  EXPECT_EQ(judgement.verdict(), pb::DIFFERENT);
  EXPECT_FALSE(IsVerified(judgement));
  EXPECT_EQ(ExitStatusOf({judgement}), kExitSuccess);
}

TEST(JudgeTest, AnExpectationCoversOnlyItsVariableAndItsKind) {
  Dossier two = Mismatch("expected");
  two.differences->push_back(DifferenceIn("x", false));
  EXPECT_TRUE(Diverges(Judge(two, ByName)));
  EXPECT_TRUE(
      Diverges(Judge(With(Mismatch("expected"), pb::RUNS_DISAGREE), ByName)));
  EXPECT_TRUE(Passes(Judge(With(Mismatch("racy"), pb::RUNS_DISAGREE), ByName)));
  EXPECT_FALSE(
      Passes(Judge(With(Mismatch("expected"), pb::NEW_VARIABLE), ByName)));
}

TEST(JudgeTest, RunsThatDisagreeAreNeverWithinTolerance) {
  EXPECT_EQ(
      Judge(With(Mismatch("close", true), pb::RUNS_DISAGREE), ByName).verdict(),
      pb::NONDETERMINISTIC);
}

TEST(JudgeTest, AToleranceMustCoverAllThatACardMayGive) {
  const auto verdict = [](const std::string& variable, uint64_t ulp) {
    Dossier dossier = Match();
    dossier.Add(Blur(variable, ulp));
    return Judge(dossier, ByName).verdict();
  };
  EXPECT_EQ(verdict("close", 2), pb::WITHIN_TOLERANCE);
  EXPECT_EQ(verdict("close", 3), pb::INCOMPLETE);
  EXPECT_EQ(verdict("x", 1), pb::INCOMPLETE);
}

TEST(JudgeTest, APolicyAppliesToDerivedInputsToo) {
  const auto judge = [](const std::string& variable, uint64_t ulp) {
    Evidence evidence = Blur(variable, ulp);
    evidence.reason = pb::DIFFERS_ON_DERIVED_INPUTS;
    Dossier dossier = Match();
    dossier.Add(evidence);
    return Judge(dossier, ByName);
  };
  EXPECT_EQ(judge("close", 2).verdict(), pb::WITHIN_TOLERANCE);
  EXPECT_TRUE(Diverges(judge("close", 3)));
  EXPECT_TRUE(Diverges(judge("x", 1)));
  EXPECT_TRUE(judge("expected", 9).expected());
}

TEST(TallyTest, DamageOutranksADifferenceWhichOutranksADoubt) {
  const pb::Judgement same = Judge(Match());
  const pb::Judgement skipped = Judge(With({}, pb::SKIPPED_BY_POLICY));
  const pb::Judgement doubted = Judge(With(Match(), pb::NO_EFFECT));
  const pb::Judgement different = Judge(Mismatch());
  const pb::Judgement damaged = Judge(With({}, pb::DAMAGED_FILE));
  EXPECT_EQ(ExitStatusOf({}), kExitUnverified);
  EXPECT_EQ(ExitStatusOf({same, skipped}), kExitSuccess);
  EXPECT_EQ(ExitStatusOf({same, doubted}), kExitUnverified);
  EXPECT_EQ(ExitStatusOf({different, doubted, same}), kExitDifferent);
  EXPECT_EQ(ExitStatusOf({damaged, different}), kExitBadInput);
}

class RandomDossiers {
 public:
  Dossier Next() {
    Dossier dossier;
    if (Below(8) > 0) dossier.differences.emplace();
    for (int i = Below(3); dossier.differences.has_value() && i > 0; --i)
      dossier.differences->push_back(DifferenceIn(Variable(), Below(2) == 0));
    for (int i = Below(3); i > 0; --i) dossier.Add(Doubt());
    return dossier;
  }

  // Any evidence but the policy's own skip.
  Evidence Doubt() {
    // These interact with a policy, so they come up more often.
    constexpr pb::Reason kSubtle[] = {pb::RUNS_DISAGREE, pb::LEAVES_UNWRITTEN,
                                      pb::APPROXIMATE_INSTRUCTION,
                                      pb::DIFFERS_ON_DERIVED_INPUTS};
    Evidence evidence = Below(4) == 0 ? Evidence() : Blur(Variable(), Below(5));
    evidence.reason = Below(2) == 0 ? kSubtle[Below(std::size(kSubtle))]
                                    : reasons_[1 + Below(reasons_.size() - 1)];
    return evidence;
  }

 private:
  size_t Below(size_t limit) { return random_() % limit; }
  std::string Variable() {
    return std::array{"x", "close", "expected", "racy"}[Below(4)];
  }

  std::mt19937_64 random_{11};
  const std::vector<pb::Reason> reasons_ = AllReasons();
};

// 0 for what fails, whether by diverging or by proving too little.
int Trust(const pb::Judgement& judgement) {
  return Passes(judgement) + IsVerified(judgement) +
         (judgement.verdict() == pb::IDENTICAL);
}

TEST(JudgeTest, AddingADoubtNeverImprovesAVerdict) {
  RandomDossiers dossiers;
  std::map<int, int> seen;
  for (int round = 0; round < 50'000; ++round) {
    Dossier dossier = dossiers.Next();
    const pb::Judgement before = Judge(dossier, ByName);
    dossier.Add(dossiers.Doubt());
    const pb::Judgement after = Judge(dossier, ByName);
    ++seen[Trust(before)];
    ASSERT_LE(Trust(after), Trust(before))
        << "round " << round << ": " << ReasonCode(before.reason_code())
        << ", then " << ReasonCode(dossier.evidence().back().reason);
    ASSERT_EQ(ExitStatusOf({after}) == kExitSuccess, Passes(after));
  }
  for (int trust = 0; trust < 4; ++trust) EXPECT_GT(seen[trust], 1000);
}

TEST(JudgeTest, TheOrderOfEvidenceDoesNotMatter) {
  RandomDossiers dossiers;
  for (int round = 0; round < 10'000; ++round) {
    const Dossier dossier = dossiers.Next();
    Dossier reversed;
    reversed.differences = dossier.differences;
    for (size_t i = dossier.evidence().size(); i > 0; --i)
      reversed.Add(dossier.evidence()[i - 1]);
    ASSERT_EQ(Judge(reversed, ByName).verdict(),
              Judge(dossier, ByName).verdict());
  }
}

TEST(JudgeTest, AStoredResultIsJudgedAsItsReplayWas) {
  RandomDossiers dossiers;
  for (int round = 0; round < 10'000; ++round) {
    const Dossier dossier = dossiers.Next();
    const pb::Judgement replayed = Judge(dossier, ByName);
    pb::Completion result;
    *result.mutable_evidence() = replayed.evidence();
    Dossier stored;
    stored.differences = dossier.differences;
    stored.AddStored(result);
    const pb::Judgement compared = Judge(stored, ByName);
    // The capture's damage is not the result's.
    if (dossier.Has(pb::DAMAGED_FILE)) {
      ASSERT_FALSE(Passes(compared));
      continue;
    }
    ASSERT_EQ(compared.verdict(), replayed.verdict());
    ASSERT_EQ(compared.reason_code(), replayed.reason_code());
    ASSERT_EQ(compared.expected(), replayed.expected());
  }
}

}  // namespace
}  // namespace omprr
