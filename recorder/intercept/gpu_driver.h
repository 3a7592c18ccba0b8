#ifndef OMPRR_RECORDER_INTERCEPT_GPU_DRIVER_H_
#define OMPRR_RECORDER_INTERCEPT_GPU_DRIVER_H_

#include <cstdint>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "recorder/snapshot/allocation_table.h"
#include "runtime/device.h"
#include "runtime/survey/gpu_survey.h"

namespace omprr {

// A GPU's driver, through its plugin, which is loaded when it is first needed.
// libomptarget sees none of this, and so neither does an OMPT tool.
// Thread-safe.
class GpuDriver {
 public:
  GpuDriver(const pb::Device& device, std::string directory,
            DeviceHashing hashing);

  std::optional<OutsideObject> AllocationAt(uint64_t address);

  // As in MemoryAccess and GpuSurveyor.
  bool Surveys(Extent memory, bool is_external);
  std::vector<Survey> RunSurveys(std::span<const Extent> pieces,
                                 const SurveyRequest& request);
  bool Fill(Extent memory, uint32_t word);

 private:
  absl::StatusOr<Backend*> Load();
  absl::StatusOr<Device*> Open();
  std::optional<DriverAllocation> Find(uint64_t address);

  const pb::Device description_;
  const std::string directory_;
  std::mutex mutex_;
  std::optional<absl::StatusOr<std::unique_ptr<Backend>>> backend_;
  std::unique_ptr<Device> device_;
  GpuSurveyor surveyor_;
};

}  // namespace omprr

#endif  // OMPRR_RECORDER_INTERCEPT_GPU_DRIVER_H_
