#ifndef OMPRR_SIM_HSA_LOADER_H_
#define OMPRR_SIM_HSA_LOADER_H_

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "sim/core/device_memory.h"
#include "sim/hsa/handle_table.h"
#include "sim/hsa/isa/kernel_descriptor.h"
#include "sim/hsa/isa/program.h"
#include "sim/hsa/kernel_metadata.h"
#include "sim/hsa/system.h"

namespace omprr::sim::hsa {

// A code object in one agent's memory.
struct Image {
  int agent = 0;
  uint64_t address = 0;
  uint64_t size = 0;
  std::shared_ptr<Program> program;
  bool frozen = false;
};

// An exported variable, or the descriptor of a kernel.
struct ExecutableSymbol {
  std::string name;
  std::shared_ptr<const Image> image;
  uint64_t address = 0;
  uint64_t size = 0;
  std::optional<KernelMetadata> kernel;
  KernelDescriptor descriptor = {};
};

// Executables and their symbols, by handle.
class Loader {
 public:
  Loader(const System& system, DeviceMemory& memory)
      : system_(system), memory_(memory) {}

  uint64_t CreateExecutable();
  absl::Status DestroyExecutable(uint64_t executable);

  // Returns the load address.
  absl::StatusOr<uint64_t> Load(uint64_t executable, int agent,
                                std::span<const std::byte> file);
  absl::Status Freeze(uint64_t executable);

  absl::StatusOr<std::vector<uint64_t>> Symbols(uint64_t executable) const;
  absl::StatusOr<uint64_t> FindSymbol(uint64_t executable, int agent,
                                      std::string_view name) const;
  absl::StatusOr<std::shared_ptr<ExecutableSymbol>> Symbol(
      uint64_t handle) const {
    return symbols_.Find(handle);
  }

  // The kernel of a frozen executable that a packet means, or null.
  const ExecutableSymbol* FindKernel(int agent, uint64_t kernel_object) const;

 private:
  struct Executable {
    bool frozen = false;
    std::vector<std::shared_ptr<Image>> images;
    std::map<std::pair<int, std::string>, uint64_t> symbols;  // By agent.
  };

  const System& system_;
  DeviceMemory& memory_;
  HandleTable<Executable> executables_{"an executable",
                                       HSA_STATUS_ERROR_INVALID_EXECUTABLE};
  HandleTable<ExecutableSymbol> symbols_{
      "a symbol", HSA_STATUS_ERROR_INVALID_EXECUTABLE_SYMBOL};
};

}  // namespace omprr::sim::hsa

#endif  // OMPRR_SIM_HSA_LOADER_H_
