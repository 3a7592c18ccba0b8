#ifndef OMPRR_FORMATS_CONTAINERS_OFFLOAD_BUNDLE_H_
#define OMPRR_FORMATS_CONTAINERS_OFFLOAD_BUNDLE_H_

// What clang-offload-bundler writes.

#include <cstdint>
#include <string_view>

#include "formats/containers/entry.h"

namespace omprr {

// It also starts the names of an object file's sections that are entries.
inline constexpr std::string_view kBundleMagic = "__CLANG_OFFLOAD_BUNDLE__";
inline constexpr std::string_view kCompressedBundleMagic = "CCOB";

// A ContainerReader. A compressed bundle, of version 1 to 3, has one entry: the
// plain bundle.
absl::StatusOr<uint64_t> ReadOffloadBundle(std::string_view bytes,
                                           ContainerEntries& entries);

}  // namespace omprr

#endif  // OMPRR_FORMATS_CONTAINERS_OFFLOAD_BUNDLE_H_
