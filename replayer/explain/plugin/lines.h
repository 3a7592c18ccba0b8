#ifndef OMPRR_REPLAYER_EXPLAIN_PLUGIN_LINES_H_
#define OMPRR_REPLAYER_EXPLAIN_PLUGIN_LINES_H_

#include <llvm/IR/Function.h>

#include <vector>

#include "replayer/explain/trace/job.pb.h"

namespace omprr::plugin {

// Fills in the listing's lines and sources. The code is as Clang made it.
void ListLines(const std::vector<llvm::Function*>& functions,
               pb::Listing& listing);

// Takes away the compiler's leave to change results, but on the job's relaxed
// lines.
void MakeStrict(const std::vector<llvm::Function*>& functions,
                const pb::TraceJob& job);

}  // namespace omprr::plugin

#endif  // OMPRR_REPLAYER_EXPLAIN_PLUGIN_LINES_H_
