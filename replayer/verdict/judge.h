#ifndef OMPRR_REPLAYER_VERDICT_JUDGE_H_
#define OMPRR_REPLAYER_VERDICT_JUDGE_H_

// The only place where a launch gets a verdict, for every command.

#include "replayer/verdict/allowance.h"
#include "replayer/verdict/evidence.h"
#include "replayer/verdict/judgement.pb.h"

namespace omprr {

pb::Judgement Judge(const Dossier& dossier,
                    const Allowances& allowances = nullptr);

// Whether no run could make a launch with this evidence prove anything.
bool IsVoid(const Dossier& dossier);

// The outputs were shown to match, within any tolerance.
bool IsVerified(const pb::Judgement& judgement);

// It is verified, or the policy expects or skips it, and no error was found.
bool Passes(const pb::Judgement& judgement);

// It is different or nondeterministic, and the policy does not expect that.
bool Diverges(const pb::Judgement& judgement);

// Higher is worse. What passes comes first, then what proves too little, then
// what diverges, and last what has an error.
int Severity(const pb::Judgement& judgement);

}  // namespace omprr

#endif  // OMPRR_REPLAYER_VERDICT_JUDGE_H_
