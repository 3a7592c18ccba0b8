#ifndef OMPRR_FORMATS_IMAGE_ABI_VERSION_H_
#define OMPRR_FORMATS_IMAGE_ABI_VERSION_H_

#include <cstdint>

namespace omprr {

// Versions of libomptarget's KernelArgs, by the release that brought each.
inline constexpr uint32_t kAbiOfLlvm19 = 3;
inline constexpr uint32_t kAbiOfLlvm23 = 5;

}  // namespace omprr

#endif  // OMPRR_FORMATS_IMAGE_ABI_VERSION_H_
