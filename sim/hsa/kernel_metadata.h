#ifndef OMPRR_SIM_HSA_KERNEL_METADATA_H_
#define OMPRR_SIM_HSA_KERNEL_METADATA_H_

#include <cstddef>
#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "absl/status/statusor.h"

namespace omprr::sim::hsa {

struct KernelMetadata {
  struct Argument {
    uint32_t offset = 0;
    uint32_t size = 0;
    std::string kind;  // "by_value", "hidden_block_count_x" and so on.
  };

  std::string name;
  std::vector<Argument> arguments;  // In order, and within kernarg_size.
  uint32_t kernarg_size = 0;
  uint32_t max_workgroup_size = 0;
  bool uniform_workgroups = false;
};

// By the name of the descriptor's symbol.
using KernelMetadataMap = std::map<std::string, KernelMetadata>;

// Reads the MessagePack of a code object's AMDGPU note.
absl::StatusOr<KernelMetadataMap> ParseKernelMetadata(
    std::span<const std::byte> note);

}  // namespace omprr::sim::hsa

#endif  // OMPRR_SIM_HSA_KERNEL_METADATA_H_
