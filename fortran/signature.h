#ifndef OMPRR_FORTRAN_SIGNATURE_H_
#define OMPRR_FORTRAN_SIGNATURE_H_

#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/Function.h>

#include "formats/image/type.pb.h"

namespace omprr::fortran {

// `kernel` has debug information, and is not optimised yet.
pb::FortranSignature SignatureOf(llvm::Function& kernel);

// A variable is described as if it were a kernel's only parameter.
pb::FortranSignature SignatureOf(const llvm::DIGlobalVariable& variable);

}  // namespace omprr::fortran

#endif  // OMPRR_FORTRAN_SIGNATURE_H_
