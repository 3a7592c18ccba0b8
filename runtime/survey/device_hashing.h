#ifndef OMPRR_RUNTIME_SURVEY_DEVICE_HASHING_H_
#define OMPRR_RUNTIME_SURVEY_DEVICE_HASHING_H_

#include <cstdint>

#include "absl/status/statusor.h"

namespace omprr {

// OMPRR_DEVICE_HASHING. A simulator copies far faster than it hashes, so kAuto
// leaves it out.
enum class DeviceHashing : uint8_t { kAuto, kOn, kOff };
absl::StatusOr<DeviceHashing> DeviceHashingFromEnvironment();

}  // namespace omprr

#endif  // OMPRR_RUNTIME_SURVEY_DEVICE_HASHING_H_
