#ifndef OMPRR_FORMATS_CONTAINERS_OFFLOAD_BINARY_H_
#define OMPRR_FORMATS_CONTAINERS_OFFLOAD_BINARY_H_

#include <cstdint>
#include <string_view>

#include "formats/containers/entry.h"

namespace omprr {

inline constexpr std::string_view kOffloadBinaryMagic = "\x10\xff\x10\xad";

// LLVM's offload binary, version 1 or 2. A ContainerReader.
absl::StatusOr<uint64_t> ReadOffloadBinary(std::string_view bytes,
                                           ContainerEntries& entries);

}  // namespace omprr

#endif  // OMPRR_FORMATS_CONTAINERS_OFFLOAD_BINARY_H_
