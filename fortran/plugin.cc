// A plugin for Flang 22, whose -g breaks optimised GPU code. This stores what
// omprr needs of that debug information in the image, and keeps only the lines.

#include <llvm/IR/Constants.h>
#include <llvm/IR/Instruction.h>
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

bool IsUsedByCode(const llvm::Value& value) {
  return llvm::any_of(value.users(), [](const llvm::User* user) {
    return llvm::isa<llvm::Instruction>(user) ||
           (llvm::isa<llvm::ConstantExpr>(user) && IsUsedByCode(*user));
  });
}

const llvm::DIGlobalVariable* DescriptionOf(
    const llvm::GlobalVariable& variable) {
  llvm::SmallVector<llvm::DIGlobalVariableExpression*> described;
  variable.getDebugInfo(described);
  // Flang gives an array its lower bounds only in a file whose code uses it.
  if (described.empty() || variable.isConstant() || !IsUsedByCode(variable))
    return nullptr;
  const llvm::DIGlobalVariable* description = described[0]->getVariable();
  // Each procedure may divide a common block in its own way.
  return llvm::isa_and_present<llvm::DICommonBlock>(description->getScope())
             ? nullptr
             : description;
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
      if (const llvm::DIGlobalVariable* description = DescriptionOf(*variable))
        Store(SignatureOf(*description), *variable);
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
