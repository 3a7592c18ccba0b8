#ifndef OMPRR_FORMATS_IMAGE_AMD_METADATA_H_
#define OMPRR_FORMATS_IMAGE_AMD_METADATA_H_

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "formats/image/elf_file.h"

namespace omprr {

// The MessagePack note of an AMD code object, version 4 or later.
struct AmdMetadata {
  struct Argument {
    // "global_buffer", "by_value", "hidden_block_count_x" and so on.
    std::string kind;
    uint32_t offset;
    uint32_t size;
  };

  // "gfx90a:xnack+"
  std::string architecture;
  // By the kernel's name.
  std::map<std::string, std::vector<Argument>> arguments;
};

absl::StatusOr<AmdMetadata> ReadAmdMetadata(const ElfFile& elf);

}  // namespace omprr

#endif  // OMPRR_FORMATS_IMAGE_AMD_METADATA_H_
