#include "sim/cuda/module.h"

#include <elf.h>

#include <cstring>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_format.h"
#include "base/status_macros.h"
#include "sim/cuda/cubin_lines.h"
#include "sim/cuda/errors.h"
#include "sim/cuda/missing_ptx.h"

namespace omprr::sim::cuda {
namespace {

constexpr std::string_view kFatBinaryMagic = "\x50\xed\x55\xba";

bool StartsWith(const void* image, std::string_view magic) {
  return std::strncmp(static_cast<const char*>(image), magic.data(),
                      magic.size()) == 0;
}

absl::Status Mismatch(CUresult result, int image, int device) {
  return Error(result, absl::StrFormat("an sm_%d image cannot run on sm_%d",
                                       image, device));
}

}  // namespace

absl::StatusOr<std::unique_ptr<Module>> Module::Load(const void* image,
                                                     DeviceMemory& memory,
                                                     int device,
                                                     int architecture) {
  std::unique_ptr<Module> module(new Module);
  std::vector<std::string> sources;
  if (StartsWith(image, ELFMAG)) {
    ASSIGN_OR_RETURN(module->cubin_, Cubin::Read(image));
    const int built_for = module->cubin_->architecture;
    if (built_for / 10 != architecture / 10 || built_for > architecture) {
      return Mismatch(CUDA_ERROR_NO_BINARY_FOR_GPU, built_for, architecture);
    }
    std::string stand_ins = PtxForWhatIsMissing(*module->cubin_);
    sources = std::move(module->cubin_->ptx);
    sources.push_back(std::move(stand_ins));
  } else if (StartsWith(image, kFatBinaryMagic)) {
    return Error(CUDA_ERROR_NOT_SUPPORTED, "fat binaries are not simulated");
  } else {
    sources.emplace_back(static_cast<const char*>(image));
  }

  auto program = ptx::Program::Load(std::move(sources), memory, device);
  if (absl::IsInvalidArgument(program.status())) {
    return Error(CUDA_ERROR_INVALID_PTX, program.status().message());
  }
  ASSIGN_OR_RETURN(module->program_, std::move(program));
  if (const int target = module->program_->target(); target > architecture) {
    return Mismatch(CUDA_ERROR_INVALID_PTX, target, architecture);
  }
  if (!module->cubin_) return module;
  module->program_->set_locator(
      [lines = std::make_shared<CubinLines>(
           std::string(static_cast<const char*>(image), module->cubin_->size),
           module->cubin_->ptx_sections)](size_t unit, uint32_t line) {
        return lines->PlaceOf(unit, line);
      });
  for (const auto& [name, registers] : module->cubin_->registers_by_kernel) {
    if (module->program_->FindKernel(name) == nullptr) {
      return Error(CUDA_ERROR_NOT_SUPPORTED,
                   absl::StrFormat("the cubin has no PTX for kernel %s; build "
                                   "it with -g or -gline-tables-only",
                                   name));
    }
  }
  return module;
}

const ptx::Function* Module::FindKernel(std::string_view name) const {
  if (cubin_ && !cubin_->registers_by_kernel.contains(name)) return nullptr;
  return program_->FindKernel(name);
}

const Symbol* Module::FindVariable(std::string_view name) const {
  const Symbol* preferred = program_->FindVariable(name);
  if (!cubin_) return preferred;
  const auto offered = cubin_->sizes_by_variable.find(name);
  if (offered == cubin_->sizes_by_variable.end()) return nullptr;
  if (preferred == nullptr || preferred->size == offered->second)
    return preferred;
  // The linker dropped that one, and kept another unit's of the same name.
  for (const Symbol* symbol : program_->variables()) {
    if (symbol->name == name && symbol->size == offered->second) return symbol;
  }
  return preferred;
}

int Module::RegistersUsedBy(const ptx::Function& kernel) const {
  return cubin_ ? cubin_->registers_by_kernel.find(kernel.name)->second : 0;
}

}  // namespace omprr::sim::cuda
