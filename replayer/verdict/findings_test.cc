#include "replayer/verdict/findings.h"

#include <gtest/gtest.h>

#include "replayer/verdict/exit_status.h"
#include "replayer/verdict/judge.h"

namespace omprr {
namespace {

pb::Finding At(std::string_view kind, uint32_t line, bool is_error) {
  pb::Finding finding;
  finding.set_kind(std::string(kind));
  finding.set_variable("x");
  finding.set_line(line);
  finding.set_is_error(is_error);
  finding.set_count(1);
  return finding;
}

int ExitStatusWith(std::vector<pb::Finding> findings,
                   const Allowances& allowances = nullptr) {
  Dossier dossier;
  dossier.differences.emplace();
  dossier.findings = std::move(findings);
  const pb::Judgement judgement = Judge(dossier, allowances);
  EXPECT_EQ(judgement.verdict(), pb::IDENTICAL);
  Tally tally;
  tally.Add(judgement);
  return tally.exit_status();
}

TEST(FindingsTest, OnlyAnErrorFails) {
  EXPECT_EQ(ExitStatusWith({At(kRace, 1, false)}), kExitSuccess);
  EXPECT_EQ(ExitStatusWith({At(kRace, 1, true)}), kExitDifferent);
}

TEST(FindingsTest, OnlyThePolicyAtHandCanExpectOne) {
  const Allowances races = [](const std::string&) {
    return Allowance{.expected_findings = {{std::string(kRace), "benign"}}};
  };
  EXPECT_EQ(ExitStatusWith({At(kRace, 1, true)}, races), kExitSuccess);
  EXPECT_EQ(ExitStatusWith({At(kOutOfBounds, 1, true)}, races), kExitDifferent);
  pb::Finding stored = At(kRace, 1, true);
  stored.set_expected_because("an earlier policy");
  EXPECT_EQ(ExitStatusWith({stored}), kExitDifferent);
}

TEST(FindingsTest, AnErrorOutranksAWarningOnItsLine) {
  std::vector findings = {At(kRace, 1, false), At(kRace, 2, false),
                          At(kRace, 2, true)};
  EXPECT_EQ(GroupFindings(findings), 0);
  ASSERT_EQ(findings.size(), 2);
  EXPECT_EQ(std::tuple(findings[0].line(), findings[0].is_error(),
                       findings[0].count()),
            std::tuple(2, true, 2));
}

TEST(FindingsTest, AFloodOfOneKindHidesNoOther) {
  std::vector findings = {At(kOutOfBounds, 500, true)};
  for (uint32_t line = 1; line <= 100; ++line)
    findings.push_back(At(kRace, line, true));
  EXPECT_EQ(GroupFindings(findings), 84);
  EXPECT_EQ(findings.back().kind(), kOutOfBounds);
}

}  // namespace
}  // namespace omprr
