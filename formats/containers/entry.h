#ifndef OMPRR_FORMATS_CONTAINERS_ENTRY_H_
#define OMPRR_FORMATS_CONTAINERS_ENTRY_H_

// What the parsers of containers share.

#include <cstdint>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"

namespace omprr {

// For one file, however its containers nest.
inline constexpr uint64_t kMostEntries = 1 << 16;
inline constexpr uint64_t kMostUnpackedBytes = (uint64_t{1} << 31) - 1;
inline constexpr int kMostContainerNesting = 8;

// One item of a container, as it is stored there.
struct ContainerEntry {
  enum class Compression : uint8_t { kNone, kZlib, kZstd, kLz4 };

  std::string_view bytes;
  Compression compression = Compression::kNone;
  uint64_t raw_size = 0;  // What the container claims, if it is compressed.
};
using ContainerEntries = std::vector<ContainerEntry>;

// Reads the container at the start of `bytes`, and returns its size.
using ContainerReader = absl::StatusOr<uint64_t>(std::string_view bytes,
                                                 ContainerEntries& entries);

// Reads containers that follow one another, with zeros between, as a linker
// leaves them.
absl::StatusOr<ContainerEntries> ReadContainers(std::string_view bytes,
                                                ContainerReader* read);

// Fails if that many more entries would be too many.
absl::Status CheckEntryCount(uint64_t present, uint64_t more);

}  // namespace omprr

#endif  // OMPRR_FORMATS_CONTAINERS_ENTRY_H_
