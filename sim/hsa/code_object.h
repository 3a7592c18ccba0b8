#ifndef OMPRR_SIM_HSA_CODE_OBJECT_H_
#define OMPRR_SIM_HSA_CODE_OBJECT_H_

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "sim/hsa/kernel_metadata.h"

namespace omprr::sim::hsa {

// An AMDGPU ELF file, checked so that every offset lies within `memory_size`.
// It points into the file's bytes.
struct CodeObject {
  // How the ELF flags describe xnack and sramecc.
  enum class Feature : uint8_t { kUnsupported, kAny, kOff, kOn };

  struct Segment {
    uint64_t offset = 0;
    std::span<const std::byte> bytes;
    bool executable = false;
  };

  struct Symbol {
    std::string name;
    uint64_t offset = 0;
    uint64_t size = 0;
    bool is_function = false;
    bool exported = false;
  };

  // Stores part of (load address + target) at `offset`.
  struct Relocation {
    uint64_t offset = 0;
    uint64_t target = 0;
    uint8_t size = 8;
    uint8_t shift = 0;
  };

  static absl::StatusOr<CodeObject> Parse(std::span<const std::byte> file);

  // Fills `memory_size` bytes with the image as it is when loaded at `address`.
  void Place(uint64_t address, std::byte* memory) const;

  int version = 0;
  // Empty if it is none that is simulated.
  std::string processor;
  Feature xnack = Feature::kAny;
  Feature sramecc = Feature::kAny;
  uint64_t memory_size = 0;
  std::vector<Segment> segments;
  std::vector<Symbol> symbols;
  std::vector<Relocation> relocations;
  KernelMetadataMap kernels;
};

}  // namespace omprr::sim::hsa

#endif  // OMPRR_SIM_HSA_CODE_OBJECT_H_
