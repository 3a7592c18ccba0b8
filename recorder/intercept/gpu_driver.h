#ifndef OMPRR_RECORDER_INTERCEPT_GPU_DRIVER_H_
#define OMPRR_RECORDER_INTERCEPT_GPU_DRIVER_H_

#include <cstdint>
#include <memory>
#include <optional>
#include <string>

#include "recorder/snapshot/allocation_table.h"
#include "runtime/device.h"

namespace omprr {

// A vendor's driver, through its plugin, which is loaded when it is first
// needed. Not thread-safe.
class GpuDriver {
 public:
  GpuDriver() = default;
  GpuDriver(std::string backend, std::string directory)
      : name_(std::move(backend)), directory_(std::move(directory)) {}

  std::optional<OutsideObject> AllocationAt(uint64_t address);

 private:
  std::string name_;
  std::string directory_;
  std::optional<absl::StatusOr<std::unique_ptr<Backend>>> backend_;
};

}  // namespace omprr

#endif  // OMPRR_RECORDER_INTERCEPT_GPU_DRIVER_H_
