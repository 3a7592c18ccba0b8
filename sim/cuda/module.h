#ifndef OMPRR_SIM_CUDA_MODULE_H_
#define OMPRR_SIM_CUDA_MODULE_H_

#include <memory>
#include <optional>
#include <string_view>

#include "absl/status/statusor.h"
#include "sim/core/device_memory.h"
#include "sim/cuda/cubin.h"
#include "sim/cuda/ptx/program.h"

namespace omprr::sim::cuda {

// A loaded cubin or PTX text.
class Module {
 public:
  // `architecture` is the device's: 90 for sm_90.
  static absl::StatusOr<std::unique_ptr<Module>> Load(const void* image,
                                                      DeviceMemory& memory,
                                                      int device,
                                                      int architecture);

  const ptx::Program& program() const { return *program_; }

  // Null if there is none. A cubin offers only what is in its symbol table,
  // although its PTX also has what the linker dropped.
  const ptx::Function* FindKernel(std::string_view name) const;
  const Symbol* FindVariable(std::string_view name) const;
  bool IsLocal(std::string_view variable) const {
    return cubin_ && !cubin_->global_variables.contains(variable);
  }

  // Per thread, as the assembler allocated them. 0 for PTX text.
  int RegistersUsedBy(const ptx::Function& kernel) const;

 private:
  Module() = default;

  std::optional<Cubin> cubin_;
  std::unique_ptr<ptx::Program> program_;
};

}  // namespace omprr::sim::cuda

#endif  // OMPRR_SIM_CUDA_MODULE_H_
