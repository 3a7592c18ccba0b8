#include "fortran/lines.h"

#include <llvm/IR/DIBuilder.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/InstIterator.h>

namespace omprr::fortran {

void KeepOnlyLines(llvm::Module& module) {
  // Metadata belongs to the context, so it outlives the stripping.
  const llvm::DICompileUnit& old_unit = **module.debug_compile_units_begin();
  llvm::DenseMap<llvm::Function*, const llvm::DISubprogram*> functions;
  llvm::DenseMap<llvm::Instruction*, const llvm::DILocation*> locations;
  for (llvm::Function& function : module) {
    if (!function.isDeclaration())
      functions[&function] = function.getSubprogram();
    for (llvm::Instruction& instruction : llvm::instructions(function))
      locations[&instruction] = instruction.getDebugLoc().get();
  }
  llvm::StripDebugInfo(module);

  llvm::DIBuilder builder(module);
  builder.createCompileUnit(
      old_unit.getSourceLanguage(), old_unit.getFile(), old_unit.getProducer(),
      old_unit.isOptimized(), "", 0, "",
      module.getTargetTriple().isNVPTX()
          ? llvm::DICompileUnit::DebugDirectivesOnly
          : llvm::DICompileUnit::LineTablesOnly,
      0, true, false, llvm::DICompileUnit::DebugNameTableKind::None);
  for (llvm::Function& function : module) {
    const llvm::DISubprogram* old = functions.lookup(&function);
    if (old == nullptr) continue;
    llvm::DISubprogram* scope = builder.createFunction(
        old->getFile(), old->getName(), function.getName(), old->getFile(),
        old->getLine(),
        builder.createSubroutineType(builder.getOrCreateTypeArray({})),
        old->getLine(), llvm::DINode::FlagZero,
        llvm::DISubprogram::SPFlagDefinition);
    function.setSubprogram(scope);
    for (llvm::Instruction& instruction : llvm::instructions(function)) {
      if (const llvm::DILocation* location = locations.lookup(&instruction)) {
        llvm::DILocalScope* in_file = scope;
        if (location->getFile() != scope->getFile())
          in_file = builder.createLexicalBlockFile(scope, location->getFile());
        instruction.setDebugLoc(
            llvm::DILocation::get(module.getContext(), location->getLine(),
                                  location->getColumn(), in_file));
      } else if (llvm::isa<llvm::CallBase>(instruction)) {
        // A call that may be inlined must have one.
        instruction.setDebugLoc(
            llvm::DILocation::get(module.getContext(), 0, 0, scope));
      }
    }
  }
  builder.finalize();
}

}  // namespace omprr::fortran
