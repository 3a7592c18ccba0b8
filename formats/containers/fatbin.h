#ifndef OMPRR_FORMATS_CONTAINERS_FATBIN_H_
#define OMPRR_FORMATS_CONTAINERS_FATBIN_H_

#include <cstdint>
#include <string_view>

#include "formats/containers/entry.h"

namespace omprr {

inline constexpr std::string_view kFatbinMagic = "\x50\xed\x55\xba";

// What CUDA's fatbinary writes. A ContainerReader.
absl::StatusOr<uint64_t> ReadFatbin(std::string_view bytes,
                                    ContainerEntries& entries);

}  // namespace omprr

#endif  // OMPRR_FORMATS_CONTAINERS_FATBIN_H_
