#ifndef OMPRR_REPLAYER_EXPLAIN_HINTS_H_
#define OMPRR_REPLAYER_EXPLAIN_HINTS_H_

#include <vector>

#include "replayer/plan/module_code.h"
#include "replayer/verdict/judgement.pb.h"

namespace omprr {

// Gives each difference the usual cause of its kind. `code` is the recorded
// module.
void AddHints(const ModuleCode& code, std::vector<pb::Difference>& differences);

}  // namespace omprr

#endif  // OMPRR_REPLAYER_EXPLAIN_HINTS_H_
