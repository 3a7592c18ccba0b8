#ifndef OMPRR_FORMATS_IMAGE_CODE_IMAGE_H_
#define OMPRR_FORMATS_IMAGE_CODE_IMAGE_H_

// Device code, and the files that hold it.

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"

namespace omprr {

struct ImageDescription {
  enum class Form : uint8_t {
    kMachineCode,
    kBitcode,
    kPtx,
    kUnlinked,
    kUnknown
  };

  // "host", "cuda" or "hsa". Empty if the code is for none of them.
  std::string backend;
  // "x86_64", "sm_90a", "gfx90a:xnack+" or "unknown".
  std::string architecture;
  std::string compiler;
  Form form = Form::kMachineCode;

  bool needs_compiling() const {
    return form == Form::kBitcode || form == Form::kPtx;
  }
  // "machine_code", "bitcode", "ptx", "unlinked" or "unknown".
  std::string_view FormName() const;
  // "gfx90a", "sm_90 (ptx)"
  std::string Label() const;
};

ImageDescription DescribeImage(std::string_view image);

bool IsGpuImage(std::string_view image);

// The device images in an ELF file that Clang's offloading made. A bare image
// yields itself. The views point into `file`. For every other kind of file, see
// containers/unpack.h.
absl::StatusOr<std::vector<std::string_view>> FindImages(std::string_view file);

}  // namespace omprr

#endif  // OMPRR_FORMATS_IMAGE_CODE_IMAGE_H_
