#ifndef OMPRR_REPLAYER_EXPLAIN_PLUGIN_PROGRAM_CODE_H_
#define OMPRR_REPLAYER_EXPLAIN_PLUGIN_PROGRAM_CODE_H_

// Tells the program's own code from the libraries', and where it was written.

#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/InstrTypes.h>

#include <string>
#include <vector>

namespace omprr::plugin {

// Those with debug information that the kernel can reach, other than through
// the maths library.
std::vector<llvm::Function*> ProgramFunctions(llvm::Function& kernel);

bool HasIndirectCall(const std::vector<llvm::Function*>& functions);
// The program takes its address, as opposed to OpenMP's runtime.
bool IsPointerTarget(const llvm::Function& function);

// The same on every target: "sin" for sinf, std::sin and __nv_fast_sinf. Empty
// unless the call is to the maths library.
std::string MathsName(const llvm::CallBase& call);
// Whether that function gives the nearest value on every device.
bool IsExactFunction(llvm::StringRef maths_name);

// It calls __nv_fast_sinf, say, perhaps through a header's function.
bool CallsFastForm(const llvm::Instruction& instruction, int depth = 3);

bool IsReduceCall(const llvm::Instruction& instruction);

bool IsSystemFile(const llvm::DIFile* file);

// The innermost location that is not in a system header, if there is one. Null
// if the instruction has no line.
const llvm::DILocation* LocationOf(const llvm::Instruction& instruction);
std::string PathOf(const llvm::DIFile& file);
// An outlined region goes by the function that it was written in.
std::string FunctionNameAt(const llvm::DILocation& location);

// On a GPU, Clang gives a maths call the location of its own header.
void RepairLocations(const std::vector<llvm::Function*>& functions);

// Inlines the functions of system headers, so that their operations have the
// caller's line, and those that a reduction may add its terms in.
void InlineHelpers(llvm::Function& kernel);

// Lets `to` be called from and inlined into code that is built like `from`.
void CopyTarget(const llvm::Function& from, llvm::Function& to);

}  // namespace omprr::plugin

#endif  // OMPRR_REPLAYER_EXPLAIN_PLUGIN_PROGRAM_CODE_H_
