#ifndef OMPRR_FORMATS_CAPTURE_LAUNCH_TEMPLATE_H_
#define OMPRR_FORMATS_CAPTURE_LAUNCH_TEMPLATE_H_

#include <array>
#include <cstdint>
#include <optional>

#include "formats/capture/capture.pb.h"

namespace omprr {

// A serialised Launch that was not captured, without its index, its ordinal and
// its time. Protobuf lets those be appended.
struct LaunchTemplate {
  static constexpr size_t kMostBytes = 96;

  // Absent if it is too long.
  static std::optional<LaunchTemplate> Of(pb::Launch launch) {
    launch.clear_index();
    launch.clear_ordinal();
    launch.clear_start_nanoseconds();
    LaunchTemplate result = {launch.kernel_id(), launch.ByteSizeLong()};
    if (result.size > kMostBytes) return std::nullopt;
    launch.SerializeWithCachedSizesToArray(result.bytes.data());
    return result;
  }

  uint32_t kernel_id;
  size_t size;
  std::array<uint8_t, kMostBytes> bytes;
};

}  // namespace omprr

#endif  // OMPRR_FORMATS_CAPTURE_LAUNCH_TEMPLATE_H_
