#include "replayer/verdict/evidence.h"

#include "gmock/gmock.h"
#include "replayer/verdict/judge.h"

namespace omprr {
namespace {

// For a result whose outputs match.
pb::Judgement JudgeStored(const pb::Completion& result) {
  Dossier dossier;
  dossier.differences.emplace();
  dossier.AddStored(result);
  return Judge(dossier);
}

TEST(DossierTest, KeepsEachPieceOnce) {
  Dossier dossier;
  dossier.Add(pb::REMARK, "a");
  dossier.Add(pb::REMARK, "b");
  dossier.Add(pb::FAULT, "a");
  dossier.Add(Dossier(dossier));
  EXPECT_EQ(dossier.evidence().size(), 3);
}

TEST(DossierTest, DoubtsWhatALaterVersionWrote) {
  pb::Completion result;
  result.set_verdict(pb::IDENTICAL);
  result.add_evidence()->set_code("not_invented_yet");
  EXPECT_EQ(JudgeStored(result).verdict(), pb::INCOMPLETE);

  Dossier dossier;
  dossier.AddCaveats({pb::Caveat()});
  EXPECT_TRUE(IsVoid(dossier));
}

TEST(DossierTest, ReadsTheVerdictOfAResultInFormatOne) {
  for (const pb::Verdict verdict :
       {pb::IDENTICAL, pb::NONDETERMINISTIC, pb::FAILED, pb::INCOMPLETE}) {
    pb::Completion result;
    result.set_verdict(verdict);
    EXPECT_EQ(JudgeStored(result).verdict(), verdict);
  }
}

TEST(DossierTest, AnEarlierPolicyLetsNothingOff) {
  pb::Completion result;
  result.set_verdict(pb::SKIPPED);
  EXPECT_FALSE(Passes(JudgeStored(result)));
  *result.add_evidence() = Stored({pb::SKIPPED_BY_POLICY, "slow"});
  EXPECT_FALSE(Passes(JudgeStored(result)));
}

TEST(DossierTest, SortsObstaclesByTheirCode) {
  const auto reason = [](const absl::Status& error) {
    Dossier dossier;
    dossier.AddObstacle(error);
    return dossier.evidence().at(0).reason;
  };
  EXPECT_EQ(reason(absl::DataLossError("")), pb::DAMAGED_FILE);
  EXPECT_EQ(reason(absl::FailedPreconditionError("")), pb::CANNOT_BIND);
  EXPECT_EQ(reason(absl::NotFoundError("")), pb::NO_CODE);
}

}  // namespace
}  // namespace omprr
