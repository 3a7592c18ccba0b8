// A plugin for Flang 22, whose -g breaks optimised GPU code. This stores what
// omprr needs of that debug information in the image, and keeps only the lines.

#include <llvm/IR/Constants.h>
#include <llvm/IR/Module.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Plugins/PassPlugin.h>
#include <llvm/Transforms/Utils/ModuleUtils.h>

#include "fortran/lines.h"
#include "fortran/signature.h"

namespace omprr::fortran {
namespace {

// Both vendors' global memory.
constexpr unsigned kAddressSpace = 1;

void Store(const pb::FortranSignature& signature, llvm::GlobalObject& subject) {
  llvm::Module& module = *subject.getParent();
  llvm::Constant* bytes = llvm::ConstantDataArray::getString(
      module.getContext(), signature.SerializeAsString(), /*AddNull=*/false);
  auto* stored = new llvm::GlobalVariable(
      module, bytes->getType(), /*isConstant=*/true,
      llvm::GlobalValue::WeakODRLinkage, bytes,
      "__omprr_signature_" + subject.getName(), nullptr,
      llvm::GlobalValue::NotThreadLocal, kAddressSpace);
  stored->setVisibility(llvm::GlobalValue::ProtectedVisibility);
  llvm::appendToUsed(module, {stored});
}

struct FortranPass : llvm::PassInfoMixin<FortranPass> {
  static bool isRequired() { return true; }

  static llvm::PreservedAnalyses run(llvm::Module& module,
                                     llvm::ModuleAnalysisManager&) {
    // Flang runs this twice on some modules.
    if (!module.getTargetTriple().isGPU() ||
        module.debug_compile_units().empty() ||
        (*module.debug_compile_units_begin())->getEmissionKind() !=
            llvm::DICompileUnit::FullDebug)
      return llvm::PreservedAnalyses::all();
    for (llvm::Function& function : module) {
      if (function.hasKernelCallingConv() &&
          function.getSubprogram() != nullptr)
        Store(SignatureOf(function), function);
    }
    for (llvm::GlobalVariable* variable :
         llvm::to_vector(llvm::make_pointer_range(module.globals()))) {
      llvm::SmallVector<llvm::DIGlobalVariableExpression*> described;
      variable->getDebugInfo(described);
      if (!described.empty() && !variable->isDeclaration() &&
          !variable->isConstant())
        Store(SignatureOf(*described[0]->getVariable()), *variable);
    }
    KeepOnlyLines(module);
    return llvm::PreservedAnalyses::none();
  }
};

}  // namespace
}  // namespace omprr::fortran

extern "C" __attribute__((visibility("default"))) llvm::PassPluginLibraryInfo
llvmGetPassPluginInfo() {
  return {LLVM_PLUGIN_API_VERSION, "omprr-fortran", "",
          [](llvm::PassBuilder& builder) {
            builder.registerPipelineStartEPCallback(
                [](llvm::ModulePassManager& passes, llvm::OptimizationLevel) {
                  passes.addPass(omprr::fortran::FortranPass());
                });
          }};
}
