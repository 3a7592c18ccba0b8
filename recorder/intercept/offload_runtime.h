#ifndef OMPRR_RECORDER_INTERCEPT_OFFLOAD_RUNTIME_H_
#define OMPRR_RECORDER_INTERCEPT_OFFLOAD_RUNTIME_H_

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "recorder/intercept/gpu_driver.h"
#include "recorder/intercept/host_objects.h"
#include "recorder/preload/hooks.h"
#include "recorder/snapshot/source.h"

namespace omprr {

// The program's libomptarget, through its exported functions alone. Never call
// it with a lock held that an OMPT callback takes.
class OffloadRuntime {
 public:
  struct HostRange {
    uint64_t begin;
    int64_t size;
  };

  explicit OffloadRuntime(const OffloadFunctions& real);

  // True while this thread does the recorder's own work, which the program's
  // OMPT tool is not to see.
  static bool IsOwnWork();

  const OffloadFunctions& real() const { return real_; }
  // A dlopen handle that finds libomp's functions too.
  void* library() const { return library_; }
  const std::string& file_name() const { return file_name_; }

  int device_count() const { return get_num_devices_(); }
  int default_device() const { return get_default_device_(); }
  void SetDefaultDevice(int device) const;

  void Call(DataFunction* function, const omp::SourceIdent* location,
            int device, const omp::MapList& maps) const {
    function(location, device, maps.count, maps.bases, maps.begins, maps.sizes,
             maps.types, maps.names, maps.mappers);
  }

  // Starts the device and loads its images, as its first construct would.
  void Prepare(const omp::SourceIdent* location, int device) const;

  // The device address of each range, or 0, found as a launch finds it. A range
  // that is not empty must be mapped, at least in part.
  std::vector<uint64_t> Translate(const omp::SourceIdent* location, int device,
                                  std::span<const HostRange> ranges) const;

  // Whether a map clause leaves its variable in the host's memory.
  bool MapsInPlace(const omp::SourceIdent* location, int device) const;

  // The device address of one mapped byte, or 0.
  uint64_t MappedAddress(int device, uint64_t host_address) const;

  // 0 on failure.
  uint64_t Allocate(int device, uint64_t size) const;
  void Free(int device, uint64_t address) const;
  absl::Status Write(int device, uint64_t address,
                     std::string_view bytes) const;
  absl::Status Fill(int device, uint64_t address, uint64_t size,
                    uint32_t word) const;
  absl::Status Read(int device, uint64_t address, std::span<char> bytes) const;

 private:
  const OffloadFunctions& real_;
  void* library_ = nullptr;
  std::string file_name_;
  int (*get_num_devices_)() = nullptr;
  int (*get_default_device_)() = nullptr;
  void* (*get_mapped_ptr_)(const void*, int) = nullptr;
  void* (*target_alloc_)(size_t, int) = nullptr;
  void (*target_free_)(void*, int) = nullptr;
};

// One of the runtime's devices, as a snapshot sees it.
class OffloadMemory final : public MemoryAccess {
 public:
  OffloadMemory(const OffloadRuntime& runtime, int device, GpuDriver& driver,
                HostObjects& host)
      : runtime_(runtime), device_(device), driver_(driver), host_(host) {}

  absl::Status Read(uint64_t address, std::span<char> bytes) const override {
    return runtime_.Read(device_, address, bytes);
  }
  uint64_t MappedAddress(uint64_t host_address) const override {
    return runtime_.MappedAddress(device_, host_address);
  }
  HostMappings ReadHostMappings() const override {
    return omprr::ReadHostMappings();
  }
  HostMappings ReadReservations() const override {
    return omprr::ReadReservations();
  }
  bool GpuSurveys(Extent memory, bool is_external) const override {
    return driver_.Surveys(memory, is_external);
  }
  std::vector<Survey> SurveyOnGpu(std::span<const Extent> pieces,
                                  const SurveyRequest& request) const override {
    return driver_.RunSurveys(pieces, request);
  }
  std::optional<OutsideObject> DriverAllocationAt(
      uint64_t address) const override {
    return driver_.AllocationAt(address);
  }
  std::optional<OutsideObject> HostObjectAt(uint64_t address,
                                            Search search) const override {
    return host_.At(address, search);
  }
  std::optional<OutsideObject> NewObjectAt(uint64_t address) const override {
    return HostObjects::NewObjectAt(address);
  }
  std::optional<HostCode> HostCodeAt(uint64_t address) const override {
    return host_.CodeAt(address);
  }
  bool IsUnmapped(uint64_t address) const override {
    return omprr::IsUnmapped(address);
  }

 private:
  const OffloadRuntime& runtime_;
  int device_;
  GpuDriver& driver_;
  HostObjects& host_;
};

}  // namespace omprr

#endif  // OMPRR_RECORDER_INTERCEPT_OFFLOAD_RUNTIME_H_
