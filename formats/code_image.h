#ifndef OMPRR_FORMATS_CODE_IMAGE_H_
#define OMPRR_FORMATS_CODE_IMAGE_H_

// Device code, and the files that hold it.

#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"

namespace omprr {

struct ImageDescription {
  // "host", "cuda" or "hsa". Empty if the image is not known machine code.
  std::string backend;
  // "x86_64", "sm_90", "gfx90a:xnack+", "bitcode" or "unknown".
  std::string architecture;
  std::string compiler;
};

ImageDescription DescribeImage(std::string_view image);

// The device images in an executable, a shared library or LLVM offload
// binaries. A bare image yields itself. The views point into `file`.
absl::StatusOr<std::vector<std::string_view>> FindImages(std::string_view file);

}  // namespace omprr

#endif  // OMPRR_FORMATS_CODE_IMAGE_H_
