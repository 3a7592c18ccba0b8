// A Clang plugin with two jobs. In a program's build, it stores each source
// file's device code before optimisation. For `omprr explain`, it makes a
// traced copy of one kernel from that code.

#include <llvm/Config/llvm-config.h>
#include <llvm/IR/Module.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Path.h>
#include <llvm/Transforms/Scalar/SROA.h>
#if LLVM_VERSION_MAJOR >= 22
#include <llvm/Plugins/PassPlugin.h>
#else
#include <llvm/Passes/PassPlugin.h>
#endif

#include "replayer/explain/plugin/hooks.h"
#include "replayer/explain/plugin/lines.h"
#include "replayer/explain/plugin/program_code.h"
#include "replayer/explain/plugin/sites.h"
#include "replayer/explain/plugin/units.h"
#include "replayer/explain/trace/protocol.h"

namespace omprr::plugin {
namespace {

// Values can then be followed from where they are made to where they are used.
void PromoteLocals(const std::vector<llvm::Function*>& functions) {
  llvm::FunctionAnalysisManager analyses;
  llvm::PassBuilder().registerFunctionAnalyses(analyses);
  for (llvm::Function* function : functions)
    llvm::SROAPass(llvm::SROAOptions::PreserveCFG).run(*function, analyses);
}

llvm::Expected<std::string> Trace(const pb::TraceJob& job,
                                  const llvm::Module& hook,
                                  pb::Listing& listing) {
  auto module = LinkUnits(job, hook, listing);
  if (!module) return module.takeError();
  llvm::Function& kernel = *(*module)->getFunction(job.kernel());
  RepairLocations(ProgramFunctions(kernel));
  ListLines(ProgramFunctions(kernel), listing);
  InlineHelpers(kernel);
  const std::vector<llvm::Function*> functions = ProgramFunctions(kernel);
  PromoteLocals(functions);
  MakeStrict(functions, job);
  InsertHooks(kernel, FindOperations(functions, listing), job,
              listing.sites_size());
  return Finish(**module);
}

void RunJob(llvm::Module& hook) {
  const std::string folder =
      llvm::sys::path::parent_path(hook.getSourceFileName()).str();
  const auto write = [&](const char* name, const std::string& bytes) {
    std::error_code error;
    llvm::raw_fd_ostream file(folder + name, error);
    if (error)
      return hook.getContext().emitError(folder + name + ": " +
                                         error.message());
    file << bytes;
  };
  const auto file = llvm::MemoryBuffer::getFile(folder + "/job.pb");
  pb::TraceJob job;
  if (!file || !job.ParseFromString((*file)->getBuffer().str()))
    return hook.getContext().emitError("cannot read " + folder + "/job.pb");
  pb::Listing listing;
  if (auto bitcode = Trace(job, hook, listing)) {
    write("/traced.bc", *bitcode);
  } else {
    listing.set_error(llvm::toString(bitcode.takeError()));
  }
  write("/listing.pb", listing.SerializeAsString());
  // Clang's own output is not wanted.
  hook.getFunction(OMPRR_HOOK_SYMBOL)->deleteBody();
}

struct ExplainPass : llvm::PassInfoMixin<ExplainPass> {
  static bool isRequired() { return true; }

  llvm::PreservedAnalyses run(llvm::Module& module,
                              llvm::ModuleAnalysisManager&) const {
    if (module.getModuleFlag("openmp-device") != nullptr) {
      EmbedUnit(module, opt_level);
    } else if (module.getFunction(OMPRR_HOOK_SYMBOL) != nullptr) {
      RunJob(module);
    } else {
      return llvm::PreservedAnalyses::all();
    }
    return llvm::PreservedAnalyses::none();
  }

  unsigned opt_level;
};

}  // namespace
}  // namespace omprr::plugin

extern "C" __attribute__((visibility("default"))) llvm::PassPluginLibraryInfo
llvmGetPassPluginInfo() {
  return {
      LLVM_PLUGIN_API_VERSION, "omprr", "", [](llvm::PassBuilder& builder) {
        builder.registerPipelineStartEPCallback(
            [](llvm::ModulePassManager& passes, llvm::OptimizationLevel level) {
              passes.addPass(
                  omprr::plugin::ExplainPass{{}, level.getSpeedupLevel()});
            });
      }};
}
