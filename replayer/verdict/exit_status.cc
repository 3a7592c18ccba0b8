#include "replayer/verdict/exit_status.h"

#include "replayer/verdict/findings.h"
#include "replayer/verdict/judge.h"

namespace omprr {

void Tally::Add(const pb::Judgement& judgement) {
  is_damaged_ |= judgement.has_reason_code() &&
                 judgement.reason_code() == pb::DAMAGED_FILE;
  diverges_ |= Diverges(judgement) || HasErrors(judgement);
  falls_short_ |= !Passes(judgement);
  has_result_ |= IsVerified(judgement) || judgement.expected();
}

int Tally::exit_status() const {
  if (is_damaged_) return kExitBadInput;
  if (diverges_) return kExitDifferent;
  return falls_short_ || !has_result_ ? kExitUnverified : kExitSuccess;
}

}  // namespace omprr
