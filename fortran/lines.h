#ifndef OMPRR_FORTRAN_LINES_H_
#define OMPRR_FORTRAN_LINES_H_

#include <llvm/IR/Module.h>

namespace omprr::fortran {

// Replaces the debug information with each instruction's file and line. Flang
// gives some instructions of a reduction another function's scope, which
// crashes AMDGPU's linker, and ptxas optimises nothing that has more than
// lines.
void KeepOnlyLines(llvm::Module& module);

}  // namespace omprr::fortran

#endif  // OMPRR_FORTRAN_LINES_H_
