#ifndef OMPRR_REPLAYER_EXPLAIN_HINTS_H_
#define OMPRR_REPLAYER_EXPLAIN_HINTS_H_

#include <vector>

#include "replayer/verdict/judgement.pb.h"

namespace omprr {

// A hint says only what the values themselves show. It guesses no cause.
void AddHints(std::vector<pb::Difference>& differences);

}  // namespace omprr

#endif  // OMPRR_REPLAYER_EXPLAIN_HINTS_H_
