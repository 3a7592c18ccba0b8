#ifndef OMPRR_RECORDER_INTERCEPT_INTERCEPTOR_H_
#define OMPRR_RECORDER_INTERCEPT_INTERCEPTOR_H_

#include <atomic>
#include <chrono>
#include <deque>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "recorder/intercept/capture_file.h"
#include "recorder/intercept/construct.h"
#include "recorder/intercept/edited_descriptor.h"
#include "recorder/intercept/gate.h"
#include "recorder/intercept/loaded_image.h"
#include "recorder/intercept/ompt_tool.h"
#include "recorder/intercept/split_launch.h"
#include "recorder/no_cancellation.h"
#include "recorder/preload/hooks.h"
#include "recorder/settings.h"
#include "recorder/snapshot/allocation_table.h"
#include "recorder/snapshot/mapping_watch.h"
#include "runtime/omp/geometry.h"

namespace omprr {

// Follows the program's modules, devices and memory, and decides what becomes
// of each launch. Thread-safe. It is never destroyed, because kernels can run
// from the program's last destructor.
class Interceptor final : public DeviceEvents {
 public:
  // Work on a device, which must not overlap with a captured launch. It ends
  // even if the thread is cancelled.
  class Operation {
   public:
    explicit Operation(Interceptor& interceptor);
    Operation(const Operation&) = delete;
    ~Operation();

   private:
    Interceptor& interceptor_;
    int outer_depth_;
  };

  Interceptor(const Guest& guest, RecorderSettings settings);

  // In place of libomptarget's functions.
  void Register(omp::BinaryDescriptor* descriptor);
  void Unregister(omp::BinaryDescriptor* descriptor);
  int Launch(const omp::SourceIdent* location, int64_t device, int32_t teams,
             int32_t threads, void* kernel, omp::KernelArgs* arguments);
  void BeginData(const omp::SourceIdent* location, int64_t device,
                 const omp::MapList& maps);
  void AddMapperEntry(const MapEntry& entry);
  void Associated(int device, uint64_t address, uint64_t size, uint64_t host);
  void Disassociated(int device, uint64_t host);

  // The C API.
  bool IsRecording() const { return !stopped_; }
  void SetCapturing(bool on);
  void BeginRegion(const char* label);
  void EndRegion();

  void AtExit();
  void BeforeFork();
  void AfterFork(bool in_child);

  void DeviceStarted(int device, std::string_view type) override;
  void DeviceStopped(int device) override;
  void ImageLoaded(int device, const char* image) override;
  void OperationBegins() override;
  void OperationEnded() override;
  void Allocated(int device, uint64_t address, uint64_t size,
                 uint64_t host_address) override;
  void Freed(int device, uint64_t address) override;
  void Copied(int device, uint64_t to, uint64_t size, uint64_t from) override;
  void EventsEnded(std::string_view cause) override;

 private:
  struct DeviceState {
    pb::Device outline;
    // Complete once Describe has been called.
    pb::Device description;
    std::optional<GpuDriver> driver;
    std::once_flag described;
    int earlier_of_its_architecture = 0;
    AllocationTable memory;
    // Only a captured launch uses these two.
    ChunkCache copied_chunks;
    std::optional<bool> maps_in_place;
    MappingWatch mappings;
    std::vector<std::shared_ptr<LoadedImage>> images;
  };

  struct SeenLaunch {
    const DeviceState* device;
    LaunchShape shape;
    LaunchTemplate record;
  };

  struct KernelState {
    std::shared_ptr<const ProgramModule> module;
    pb::Kernel description;
    uint64_t launches = 0;
    std::optional<bool> matches_filter;
    std::optional<SeenLaunch> last_seen;
    // Only a captured launch uses it.
    std::chrono::nanoseconds longest_captured_run{0};
  };

  // What is known of a launch before it runs.
  struct Plan {
    KernelState* kernel = nullptr;
    DeviceState* device = nullptr;
    // The kernel's own comes first. Empty unless the launch is to be captured.
    std::vector<std::shared_ptr<LoadedImage>> images;
    pb::Launch entry;
    // Why the runtime no longer reports allocations. Empty if it does.
    std::string silenced_by;
  };

  std::optional<Plan> PlanLaunch(const KernelCall& call);
  // Absent unless the launch is like its kernel's last, and is not captured.
  std::optional<int> RunRepeat(const KernelCall& call,
                               const NoCancellation& no_cancellation);
  void RememberForRepeats(const KernelCall& call, const Plan& plan);
  int RunSeen(const KernelCall& call, Plan& plan,
              const NoCancellation& no_cancellation);
  int RunCaptured(const KernelCall& call, Plan& plan,
                  const NoCancellation& no_cancellation);
  // Call it before the launch's variables are mapped.
  SnapshotSource SourceFor(const Plan& plan, const MemoryAccess& memory);
  void ChooseHostReach(const KernelCall& call, DeviceState& device,
                       SnapshotSource& source);
  void WatchHeapFor(const ProgramModule& module);
  uint64_t BeginEntry(Plan& plan, const pb::Inputs* inputs);
  void FinishEntry(const Plan& plan, pb::Completion& completion,
                   const pb::Inputs* inputs, const pb::Outputs* outputs);
  void NoteAttachments(int device, const omp::MapList& maps);
  // Call it with file_mutex_ held.
  void WriteDroppedWrites();
  void SettleCopies();
  void ChooseDefaultDevice();
  void FindOutAboutZeroCopy();
  // It does its work once. Call it without mutex_.
  void Describe(DeviceState& device);
  void FillNewMemory(int device, Extent memory, uint32_t word);
  int DeviceNumber(int64_t requested) const;
  void WarnOnce(const std::string& message);

  // Call these with mutex_ held.
  DeviceState* FindDevice(int device);
  bool Captures(const KernelState& kernel, uint64_t ordinal) const;
  static int FindImage(const DeviceState& device, const ProgramModule& module);

  // How many operations this thread is inside. Only the outermost takes the
  // gate.
  static inline thread_local int operation_depth_ = 0;

  const Guest guest_;
  const RecorderSettings settings_;
  const std::string session_;
  const std::optional<pb::Process::NewMemory> new_memory_;
  const bool watches_mappings_;
  std::once_flag runtime_found_;
  std::optional<OffloadRuntime> runtime_;
  omp::Settings offload_settings_;
  Gate* gate_;
  std::atomic<bool> stopped_ = false;
  // Those that have ended. Each may have written to any allocation.
  std::atomic<uint64_t> uncaptured_launches_ = 0;

  std::atomic<bool> requires_unified_memory_ = false;
  // Only a captured launch uses it.
  HostSymbols host_symbols_;

  // Guards what follows. Never held in a call to libomptarget.
  std::mutex mutex_;
  std::map<const omp::BinaryDescriptor*, EditedDescriptor> descriptors_;
  // What the host's `declare target` variables held at first, by address.
  std::map<uint64_t, std::string> initial_values_;
  std::deque<KernelState> kernel_storage_;
  absl::flat_hash_map<uint64_t, KernelState*> kernels_;
  std::deque<DeviceState> device_storage_;
  std::map<int, DeviceState*> devices_;
  std::optional<bool> capturing_;
  std::vector<std::string> regions_;
  absl::flat_hash_set<std::string> warnings_;
  std::string silenced_by_;
  // Either makes libomptarget write to the variables of the images it loads.
  bool may_use_unified_memory_ = false;
  std::optional<bool> may_use_zero_copy_;
  bool default_device_chosen_ = false;
  bool is_fork_ = false;

  // Guards file_. Taken before mutex_.
  std::mutex file_mutex_;
  std::optional<CaptureFile> file_;
};

}  // namespace omprr

#endif  // OMPRR_RECORDER_INTERCEPT_INTERCEPTOR_H_
