#include "runtime/image_choice.h"

#include <string_view>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"

namespace omprr {
namespace {

// A cubin runs on later minor versions of its own major one. An "sm_90a" cubin
// runs on sm_90 alone.
int CudaFit(std::string_view image, std::string_view device) {
  const bool is_specific = absl::ConsumeSuffix(&image, "a");
  int built = 0;
  int present = 0;
  if (!absl::SimpleAtoi(absl::StripPrefix(image, "sm_"), &built) ||
      !absl::SimpleAtoi(absl::StripPrefix(device, "sm_"), &present) ||
      built / 10 != present / 10 || built > present ||
      (is_specific && built != present)) {
    return 0;
  }
  return 2 * built + is_specific;
}

// "gfx90a:sramecc+:xnack-". An image that leaves a feature out runs either way.
int HsaFit(std::string_view image, std::string_view device) {
  const std::vector<std::string_view> wanted = absl::StrSplit(image, ':');
  const std::vector<std::string_view> present = absl::StrSplit(device, ':');
  const bool fits = absl::c_all_of(wanted, [&](std::string_view part) {
    return absl::c_linear_search(present, part);
  });
  return fits ? static_cast<int>(wanted.size()) : 0;
}

}  // namespace

int ImageFit(const ImageDescription& image, const pb::Device& device) {
  if (image.backend != device.backend()) return 0;
  if (image.backend == "cuda") {
    return CudaFit(image.architecture, device.architecture());
  }
  if (image.backend == "hsa") {
    return HsaFit(image.architecture, device.architecture());
  }
  return image.architecture == device.architecture();
}

}  // namespace omprr
