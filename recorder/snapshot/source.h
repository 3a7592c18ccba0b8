#ifndef OMPRR_RECORDER_SNAPSHOT_SOURCE_H_
#define OMPRR_RECORDER_SNAPSHOT_SOURCE_H_

// What a snapshot is told about a launch and its device. Nothing in this folder
// calls libomptarget, so its tests run against fake memory.

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/status/status.h"
#include "base/range_map.h"
#include "formats/capture/capture.pb.h"
#include "recorder/snapshot/allocation_table.h"
#include "recorder/snapshot/chunk_cache.h"
#include "recorder/snapshot/extent_set.h"
#include "recorder/snapshot/host_mappings.h"
#include "runtime/survey/survey.h"

namespace omprr {

// A vtable or a function of the host's.
struct HostCode {
  std::string symbol;
  // A function's size is 0.
  Extent extent;
};

// The memory of one device, and of the process around it.
class MemoryAccess {
 public:
  virtual absl::Status Read(uint64_t address, std::span<char> bytes) const = 0;
  // The device address of one mapped byte of the host's, or 0.
  virtual uint64_t MappedAddress(uint64_t host_address) const = 0;

  // Whether a GPU can survey this memory of its own. What is external may turn
  // out to be another's.
  virtual bool GpuSurveys(Extent memory, bool is_external) const = 0;
  // One for each piece. They have no chunks if that has failed.
  virtual std::vector<Survey> SurveyOnGpu(
      std::span<const Extent> pieces, const SurveyRequest& request) const = 0;

  // Asks a GPU's driver, which also knows what OpenMP did not allocate.
  virtual std::optional<OutsideObject> DriverAllocationAt(
      uint64_t address) const = 0;

  // What to look for in the process's own memory. Each includes the one before.
  enum class Search : uint8_t {
    kDeviceHeap,
    kObjects,
    kFrames,
    kUnwatchedHeap
  };
  // It lasts until the launch ends, unless it says otherwise.
  virtual std::optional<OutsideObject> HostObjectAt(uint64_t address,
                                                    Search search) const = 0;
  // Only what the running kernel has allocated on the CPU.
  virtual std::optional<OutsideObject> NewObjectAt(uint64_t address) const = 0;
  // Only what the kernel's image has too, under the same name.
  virtual std::optional<HostCode> HostCodeAt(uint64_t address) const = 0;

  // As the functions in host_mappings.h.
  virtual HostMappings ReadHostMappings() const = 0;
  virtual HostMappings ReadReservations() const = 0;
  virtual bool IsUnmapped(uint64_t address) const = 0;

 protected:
  ~MemoryAccess() = default;
};

// Where one image's variables and code lie on a device.
struct ImageState {
  struct Variable {
    std::string key;
    std::string name;
    uint64_t address;
    uint64_t size;
    uint64_t host_address;  // 0 if the host cannot map it.
  };

  // Its position among the images of its module.
  int index = 0;
  std::optional<uint64_t> base;
  // With a base: where it lies, apart from a heap inside it.
  std::vector<Extent> parts;
  std::vector<Variable> variables;
  // What exists on the device, but could not be located.
  std::vector<std::string> hidden;
  // Other things that a loader can find by name. A function has size 0.
  RangeMap<std::string> imports;
  // The names of `declare target indirect` functions, by host address.
  absl::flat_hash_map<uint64_t, std::string> indirect_functions;
  bool uses_allocator = false;
  // The allocator that it uses is CUDA's own.
  bool uses_cuda_heap = false;
  // On an AMD GPU: the variable that points into the kernels' heap. Or 0.
  uint64_t heap_cursor = 0;
  // Or the heap itself, if it lies in the image.
  Extent arena = {};

  // Only hashing needs these, and only an image with a base has them: the key
  // of each symbol, and the bytes of each segment of constants.
  RangeMap<std::string> symbols;
  RangeMap<std::string_view> constants;
};

struct LaunchParameter {
  // What the construct says about the value of a literal or an unmapped one.
  enum class Meaning : uint8_t { kUnknown, kNumber, kPointer };

  pb::Parameter::Kind kind;
  std::string name;
  uint64_t value;
  // As in the map list. LLVM 22 gives a literal pointer the size 0.
  uint64_t size;
  Meaning meaning = Meaning::kUnknown;
  // The first byte of its device memory, or 0.
  uint64_t begin = 0;
  // It is mapped, but to the host's own memory, where `begin` then lies.
  bool is_on_host = false;

  uint64_t literal_size() const {
    return meaning == Meaning::kPointer ? sizeof(value) : size;
  }
};

// A captured pointer that was redirected in a lambda's device copy.
struct Redirection {
  uint64_t slot;
  uint64_t value;
};

struct SnapshotSource {
  // Which pointers to the host's ordinary memory are followed.
  enum class HostReach : uint8_t {
    kNone,
    // Not those in device memory, where most are left over from mapping a
    // struct.
    kFromParameters,
    kAll,
  };

  struct Image {
    const ImageState* state;
    // Holds every address of the image that has been copied to since it was
    // loaded, and maybe others.
    const ExtentSet* copied_to;
  };

  const MemoryAccess& memory;
  AllocationTable& table;
  // With hashes, the chunks with pointers that have been copied from this
  // device.
  ChunkCache& copied_chunks;
  // The kernel's own comes first.
  std::vector<Image> images;
  // Stores the module of one of `images` in the capture, and returns its id.
  std::function<uint32_t(int image)> module_id;
  std::span<const LaunchParameter> parameters;
  std::span<const Redirection> redirections;
  // The device's memory is this process's own.
  bool is_cpu = false;
  // Allocations from this serial number on were made for the launch.
  uint64_t first_serial = 0;
  // How many uncaptured launches the process has finished.
  uint64_t uncaptured_launches = 0;
  // Capture what the launch cannot reach, too.
  bool all_memory = false;
  // Each allocation started as zeros, so none holds leftovers.
  bool allocations_are_cleared = false;
  // False once the runtime has stopped reporting allocations.
  bool table_is_complete = true;
  // Managed and pinned memory included.
  bool may_hold_host_memory = true;
  HostReach host_reach = HostReach::kNone;
  // Under unified shared memory or zero-copy.
  bool shares_host_memory = false;
  // Only what is the same in every run will do, so no stack frame and no object
  // of the device heap.
  bool is_for_hashing = false;

  const ImageState& own_image() const { return *images[0].state; }
};

}  // namespace omprr

#endif  // OMPRR_RECORDER_SNAPSHOT_SOURCE_H_
