#ifndef OMPRR_FORMATS_CONTAINERS_DECOMPRESS_H_
#define OMPRR_FORMATS_CONTAINERS_DECOMPRESS_H_

#include <string>

#include "formats/containers/entry.h"

namespace omprr {

// The entry's contents. A size that its data could not reach, or that is past
// kMostUnpackedBytes, is refused before anything is allocated.
absl::StatusOr<std::string> Decompress(const ContainerEntry& entry);

}  // namespace omprr

#endif  // OMPRR_FORMATS_CONTAINERS_DECOMPRESS_H_
