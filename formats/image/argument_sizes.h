#ifndef OMPRR_FORMATS_IMAGE_ARGUMENT_SIZES_H_
#define OMPRR_FORMATS_IMAGE_ARGUMENT_SIZES_H_

#include <cstdint>
#include <map>
#include <string>

#include "absl/status/statusor.h"
#include "formats/image/elf_file.h"

namespace omprr {

// The bytes that each kernel's explicit arguments take, by its name, in a cubin
// or an AMD code object. CUDA's driver would launch with too few, and
// liboffload with too many as well.
absl::StatusOr<std::map<std::string, uint64_t>> ReadArgumentSizes(
    const ElfFile& image);

// Fails unless `count` words are the `size` bytes that the kernel takes.
absl::Status CheckArguments(const std::string& kernel, uint64_t size,
                            size_t count);

}  // namespace omprr

#endif  // OMPRR_FORMATS_IMAGE_ARGUMENT_SIZES_H_
