#ifndef OMPRR_RUNTIME_OFFLOAD_ARGUMENT_SIZES_H_
#define OMPRR_RUNTIME_OFFLOAD_ARGUMENT_SIZES_H_

#include <cstdint>
#include <map>
#include <string>

#include "absl/status/statusor.h"
#include "formats/image/elf_file.h"

namespace omprr::offload {

// The bytes that each kernel's explicit arguments take, by its name, in a cubin
// or an AMD code object. liboffload would launch with too many or too few.
absl::StatusOr<std::map<std::string, uint64_t>> ReadArgumentSizes(
    const ElfFile& image);

}  // namespace omprr::offload

#endif  // OMPRR_RUNTIME_OFFLOAD_ARGUMENT_SIZES_H_
