#include "sim/hsa/isa/disassembler.h"

#include <dlfcn.h>
#include <llvm-c/Disassembler.h>

#include <algorithm>
#include <cstdint>
#include <cstring>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "base/status_macros.h"
#include "base/toolchain.h"

// Only LLVM's C interface is used. Its symbols are versioned and no inline code
// comes with it, so another LLVM can live in the same process.
namespace omprr::sim::hsa {

namespace {

// The decoders read this version's spelling of instructions.
constexpr char kLibrary[] = "libLLVM.so.19.1";

struct Llvm {
  decltype(&LLVMCreateDisasmCPU) create = nullptr;
  decltype(&LLVMDisasmInstruction) decode = nullptr;
  decltype(&LLVMDisasmDispose) dispose = nullptr;
};

absl::StatusOr<Llvm> LoadLlvm() {
  void* library = dlopen(kLibrary, RTLD_LAZY);
  for (const std::string& clang : {FindOnPath("clang-19"), FindOnPath("clang"),
                                   InSdk("/compilers/clang-19")}) {
    if (library != nullptr) break;
    library = dlopen(absl::StrCat(LibrariesOf(clang), "/", kLibrary).c_str(),
                     RTLD_LAZY);
  }
  const auto find = [&]<typename Function>(Function& function,
                                           const char* name) {
    function = reinterpret_cast<Function>(dlsym(library, name));
    return function != nullptr;
  };
  Llvm llvm;
  void (*start[3])() = {};
  if (library == nullptr || !find(start[0], "LLVMInitializeAMDGPUTargetInfo") ||
      !find(start[1], "LLVMInitializeAMDGPUTargetMC") ||
      !find(start[2], "LLVMInitializeAMDGPUDisassembler") ||
      !find(llvm.create, "LLVMCreateDisasmCPU") ||
      !find(llvm.decode, "LLVMDisasmInstruction") ||
      !find(llvm.dispose, "LLVMDisasmDispose")) {
    return absl::FailedPreconditionError(
        absl::StrCat("the simulated AMD GPU needs ", kLibrary,
                     " with the AMDGPU target; put Clang 19 on PATH, or the "
                     "library's folder on LD_LIBRARY_PATH (conda-forge's "
                     "libllvm19 has it)"));
  }
  for (const auto function : start) function();
  return llvm;
}

const absl::StatusOr<Llvm>& TheLlvm() {
  static const auto* const llvm = new absl::StatusOr<Llvm>(LoadLlvm());
  return *llvm;
}

}  // namespace

Disassembler::Disassembler(void* context)
    : context_(context, TheLlvm()->dispose) {}

absl::StatusOr<Disassembler> Disassembler::Create(
    const std::string& processor) {
  RETURN_IF_ERROR(TheLlvm().status());
  void* context = TheLlvm()->create("amdgcn-amd-amdhsa", processor.c_str(),
                                    nullptr, 0, nullptr, nullptr);
  if (context == nullptr) {
    return absl::InternalError("this LLVM has no disassembler for " +
                               processor);
  }
  return Disassembler(context);
}

absl::StatusOr<Disassembler::Line> Disassembler::Decode(
    std::span<const std::byte> code) const {
  uint32_t words[2] = {};
  const size_t available = std::min(code.size(), sizeof(words));
  std::memcpy(words, code.data(), available);
  char text[256];
  const size_t size =
      TheLlvm()->decode(context_.get(), reinterpret_cast<uint8_t*>(words),
                        available, 0, text, sizeof(text));
  if (size == 0) {
    return absl::InvalidArgumentError(
        absl::StrFormat("0x%08x is not an instruction", words[0]));
  }
  return Line{std::string(absl::StripAsciiWhitespace(text)), size};
}

}  // namespace omprr::sim::hsa
