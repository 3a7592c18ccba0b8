#ifndef OMPRR_REPLAYER_EXPLAIN_CAUSES_CAUSE_TEXT_H_
#define OMPRR_REPLAYER_EXPLAIN_CAUSES_CAUSE_TEXT_H_

// Builds causes, and puts them into words.

#include <string>

#include "replayer/explain/trace/job.pb.h"
#include "replayer/explain/trace/protocol.h"
#include "replayer/report/report.pb.h"

namespace omprr {

// Each has the remedy for its kind.
pb::Cause CauseAt(pb::Cause::Kind kind, const pb::Site& site, std::string text);
pb::Cause CauseAt(pb::Cause::Kind kind, const pb::Listing::Line& line,
                  std::string text);
pb::Cause CauseWithoutLine(pb::Cause::Kind kind, std::string text);

// Sets the example's operands, and adds the result that one side gave.
void AddExample(const pb::Site& site, const TraceExample& example,
                uint64_t result, const std::string& side, pb::Cause& cause);

// For a site that gave `deviation.own` on one side and `deviation.other` on the
// other, from equal operands. `is_varied`: a simulator was made to do so.
pb::Cause CauseOfDeviation(const pb::Site& site, const TraceExample& deviation,
                           const std::string& own_side,
                           const std::string& other_side, bool is_varied);

// Such a cause makes a side disagree with itself too.
bool HasOrderCause(const pb::Explanation& explanation);

// Adds it, unless a cause of that kind has that line and operation already.
void AddCause(pb::Cause cause, pb::Explanation& explanation);

}  // namespace omprr

#endif  // OMPRR_REPLAYER_EXPLAIN_CAUSES_CAUSE_TEXT_H_
