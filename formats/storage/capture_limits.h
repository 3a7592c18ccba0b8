#ifndef OMPRR_FORMATS_STORAGE_CAPTURE_LIMITS_H_
#define OMPRR_FORMATS_STORAGE_CAPTURE_LIMITS_H_

// What a capture may hold. A reader refuses more before it allocates for it,
// and a writer fails first. docs/reference/capture-format.md lists them.

#include <cstdint>

namespace omprr {

inline constexpr uint64_t kChunkSize = 64 << 10;
inline constexpr uint32_t kMostPatchDepth = 16;

// Payloads, in bytes.
inline constexpr uint64_t kMostEndSize = 256;
inline constexpr uint64_t kMostHistorySize = 256 << 20;
inline constexpr uint64_t kMostMemoryListSize = 1 << 30;

// The fields of one record, such as the regions of a launch.
inline constexpr uint64_t kMostFields = 1 << 23;
// Modules, kernels and devices, each.
inline constexpr uint64_t kMostDefinitions = 1 << 20;

// The regions of one launch, and the images of one module, in all.
inline constexpr uint64_t kMostLaunchBytes = uint64_t{4} << 40;
inline constexpr uint64_t kMostModuleBytes = uint64_t{4} << 30;

}  // namespace omprr

#endif  // OMPRR_FORMATS_STORAGE_CAPTURE_LIMITS_H_
