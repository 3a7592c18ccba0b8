#ifndef OMPRR_FORMATS_CONTAINERS_UNPACK_H_
#define OMPRR_FORMATS_CONTAINERS_UNPACK_H_

#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"

namespace omprr {

struct UnpackedImages {
  // Never empty. Those that nothing here can run are among them.
  std::vector<std::string> images;
  // The compiler put them together, so they agree on each kernel's parameters.
  // Anyone can fill a bundle from different builds.
  bool is_one_build = false;
};

// The device code in any file that docs/reference/images.md lists.
absl::StatusOr<UnpackedImages> UnpackImages(std::string_view file);

}  // namespace omprr

#endif  // OMPRR_FORMATS_CONTAINERS_UNPACK_H_
