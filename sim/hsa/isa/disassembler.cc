#include "sim/hsa/isa/disassembler.h"

#include <llvm-c/Disassembler.h>
#include <llvm-c/Target.h>

#include <algorithm>
#include <cstdint>
#include <cstring>

#include "absl/strings/ascii.h"
#include "absl/strings/str_format.h"

// Only LLVM's C interface is used. Its symbols are versioned and no inline code
// comes with it, so another LLVM can live in the same process.
namespace omprr::sim::hsa {

Disassembler::Disassembler(void* context)
    : context_(context, LLVMDisasmDispose) {}

absl::StatusOr<Disassembler> Disassembler::Create(
    const std::string& processor) {
  LLVMInitializeAMDGPUTargetInfo();
  LLVMInitializeAMDGPUTargetMC();
  LLVMInitializeAMDGPUDisassembler();
  void* context = LLVMCreateDisasmCPU("amdgcn-amd-amdhsa", processor.c_str(),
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
      LLVMDisasmInstruction(context_.get(), reinterpret_cast<uint8_t*>(words),
                            available, 0, text, sizeof(text));
  if (size == 0) {
    return absl::InvalidArgumentError(
        absl::StrFormat("0x%08x is not an instruction", words[0]));
  }
  return Line{std::string(absl::StripAsciiWhitespace(text)), size};
}

}  // namespace omprr::sim::hsa
