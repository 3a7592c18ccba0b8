#include "recorder/intercept/gpu_driver.h"

#include <dlfcn.h>

#include "base/status_macros.h"
#include "base/text.h"
#include "recorder/notes.h"
#include "runtime/plugin_loader.h"

namespace omprr {

GpuDriver::GpuDriver(const pb::Device& device, std::string directory,
                     DeviceHashing hashing)
    : description_(device),
      directory_(std::move(directory)),
      surveyor_(
          {hashing, device, directory_, [this] { return Open(); },
           [](const std::string& text) { Warn(Printable(text).c_str()); }}) {}

absl::StatusOr<Backend*> GpuDriver::Load() {
  if (!backend_.has_value()) {
    backend_ = LoadBackend(description_.backend(),
                           {.directory = directory_, .is_guest = true});
    dlerror();  // The program must not find our failed look-ups there.
  }
  RETURN_IF_ERROR(backend_->status());
  return (*backend_)->get();
}

absl::StatusOr<Device*> GpuDriver::Open() {
  ASSIGN_OR_RETURN(Backend * backend, Load());
  ASSIGN_OR_RETURN(device_, backend->Open(description_.index()));
  return device_.get();
}

std::optional<DriverAllocation> GpuDriver::Find(uint64_t address) {
  const absl::StatusOr<Backend*> backend = Load();
  // Describing the device has failed in the same way, and has said so.
  return backend.ok() ? (*backend)->FindAllocation(address) : std::nullopt;
}

std::optional<OutsideObject> GpuDriver::AllocationAt(uint64_t address) {
  const std::lock_guard lock(mutex_);
  const std::optional<DriverAllocation> found = Find(address);
  if (!found.has_value()) return std::nullopt;
  OutsideObject object = {{found->range.address, found->range.size}};
  if (found->is_shared) object.place = pb::Region::DRIVER_SHARED;
  return object;
}

bool GpuDriver::Surveys(Extent memory, bool is_external) {
  const std::lock_guard lock(mutex_);
  if (!surveyor_.Takes({memory.begin, memory.size})) return false;
  if (!is_external) return true;
  // A copy can reach another GPU's memory, where a kernel would fault.
  const std::optional<DriverAllocation> found = Find(memory.begin);
  return found.has_value() && !found->is_shared &&
         found->device == description_.index() &&
         memory.end() <= found->range.address + found->range.size;
}

std::vector<Survey> GpuDriver::RunSurveys(std::span<const Extent> pieces,
                                          const SurveyRequest& request) {
  std::vector<MemoryRange> ranges;
  for (const Extent& piece : pieces)
    ranges.push_back({piece.begin, piece.size});
  const std::lock_guard lock(mutex_);
  return surveyor_.RunAll(ranges, request)
      .value_or(std::vector<Survey>(pieces.size()));
}

bool GpuDriver::Fill(Extent memory, uint32_t word) {
  const std::lock_guard lock(mutex_);
  return surveyor_.Fill({memory.begin, memory.size}, word);
}

}  // namespace omprr
