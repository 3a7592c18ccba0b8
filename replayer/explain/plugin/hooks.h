#ifndef OMPRR_REPLAYER_EXPLAIN_PLUGIN_HOOKS_H_
#define OMPRR_REPLAYER_EXPLAIN_PLUGIN_HOOKS_H_

#include <vector>

#include "replayer/explain/plugin/sites.h"

namespace omprr::plugin {

// Has each operation that the job names call the hook, when its site has a
// mode. The hook is in the kernel's module already.
void InsertHooks(llvm::Function& kernel,
                 const std::vector<Operation>& operations,
                 const pb::TraceJob& job, unsigned sites);

}  // namespace omprr::plugin

#endif  // OMPRR_REPLAYER_EXPLAIN_PLUGIN_HOOKS_H_
