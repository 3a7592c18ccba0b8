#ifndef OMPRR_REPLAYER_EXPLAIN_PLUGIN_UNITS_H_
#define OMPRR_REPLAYER_EXPLAIN_PLUGIN_UNITS_H_

// A unit is the device code of one source file, before optimisation.

#include <llvm/IR/Module.h>
#include <llvm/Support/Error.h>

#include <memory>
#include <string>

#include "replayer/explain/trace/job.pb.h"

namespace omprr::plugin {

// The metadata that gives a local variable's name.
inline constexpr char kNameMetadata[] = "omprr.name";

// Adds a constant that holds a copy of the module. No code changes.
void EmbedUnit(llvm::Module& module, unsigned opt_level);

// The job's kernel, with no other, and with the hook and the units that it
// needs. Sets the listing's level.
llvm::Expected<std::unique_ptr<llvm::Module>> LinkUnits(
    const pb::TraceJob& job, const llvm::Module& hook, pb::Listing& listing);

// Its bitcode, without debug information.
llvm::Expected<std::string> Finish(llvm::Module& module);

}  // namespace omprr::plugin

#endif  // OMPRR_REPLAYER_EXPLAIN_PLUGIN_UNITS_H_
