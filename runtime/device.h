#ifndef OMPRR_RUNTIME_DEVICE_H_
#define OMPRR_RUNTIME_DEVICE_H_

// What a plugin provides: only the things that differ between vendors. Nothing
// here is thread-safe, and every call blocks until its work is done. Buffers
// and modules must go before their device, and devices before their backend.

#include <array>
#include <chrono>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "formats/capture/capture.pb.h"

namespace omprr {
namespace checks {
struct Session;
}  // namespace checks

// Device memory, released on destruction.
class Buffer {
 public:
  virtual ~Buffer() = default;
  virtual uint64_t address() const = 0;
};

struct MemoryRange {
  uint64_t address;
  uint64_t size;
};

struct DriverAllocation {
  MemoryRange range;
  // It is managed or pinned, so the host can use it at the same address.
  bool is_shared = false;
  // Otherwise, the index of the GPU that it lies on.
  uint32_t device = 0;
};

struct KernelLaunch {
  std::string symbol;
  // Every argument of an OpenMP kernel is one 64-bit word.
  std::vector<uint64_t> arguments;
  // For a GPU.
  std::array<uint32_t, 3> blocks = {1, 1, 1};
  std::array<uint32_t, 3> threads = {1, 1, 1};
  uint32_t dynamic_shared_bytes = 0;
  // For the CPU, whose kernels start their own threads. May be null.
  const pb::ThreadState* thread_state = nullptr;
};

// An image loaded on a device.
class Module {
 public:
  virtual ~Module() = default;

  // The address of an exported variable. On the CPU, of an import too.
  virtual absl::StatusOr<uint64_t> FindSymbol(const std::string& name) = 0;

  // What was added to the symbols' values, if the image is in one piece.
  virtual std::optional<uint64_t> base() const = 0;

  // Whether loading it ran its constructors on a GPU.
  virtual bool has_run_constructors() const { return false; }

  // The most threads in a block that the kernel's registers allow.
  virtual uint32_t MaxThreads(const std::string& /*kernel*/) {
    return UINT32_MAX;
  }

  // Returns the kernel's running time. After a fault the device is unusable,
  // and on the CPU the process gets the signal.
  virtual absl::StatusOr<std::chrono::nanoseconds> Launch(
      const KernelLaunch& launch) = 0;
};

// How a simulator departs from its usual results where a card is free to.
struct ArithmeticVariation {
  // Names from Device::ApproximateInstructions, with commas between, or "*" for
  // all. Empty for the usual results.
  std::string instructions;
  // Approximate results move within their documented error, away from zero or
  // towards it. Either way, what the vendor's assembler may fuse is fused.
  bool away_from_zero = true;
};

class Device {
 public:
  virtual ~Device() = default;

  virtual absl::StatusOr<std::unique_ptr<Module>> Load(
      std::string_view image) = 0;

  // The alignment is at most a page.
  virtual absl::StatusOr<std::unique_ptr<Buffer>> Allocate(
      uint64_t size, uint64_t alignment) = 0;

  // At exactly `address`, or fails with Unavailable. The address and the size
  // are multiples of granule().
  virtual absl::StatusOr<std::unique_ptr<Buffer>> AllocateAt(uint64_t address,
                                                             uint64_t size) = 0;
  virtual uint64_t granule() const = 0;

  // The range lies within one buffer, or one variable of a module.
  virtual absl::Status Write(uint64_t address, std::string_view bytes) = 0;
  virtual absl::Status Read(uint64_t address, std::span<char> bytes) = 0;

  // Parts of buffers that the next launch may free or resize as if they came
  // from malloc. Freeing one leaves it as it is. The objects that it
  // allocates itself are filled with `filler`. Only the CPU can do this.
  virtual void AdoptObjects(std::span<const MemoryRange> /*objects*/,
                            char /*filler*/) {}
  // What a kernel has allocated around an address since that call.
  virtual std::optional<MemoryRange> FindNewObject(uint64_t /*address*/) {
    return std::nullopt;
  }

  // For each thread's stack and for the heap, where the driver provides them. 0
  // keeps the default.
  virtual absl::Status SetSizes(uint64_t /*stack*/, uint64_t /*heap*/) {
    return absl::OkStatus();
  }

  // Those that a simulator ran in the last launch and whose results a card may
  // not share, with commas between. That includes pairs that may be fused.
  virtual std::string ApproximateInstructions() { return ""; }

  // Holds for the launches that follow. Only a simulator can do this.
  virtual absl::Status VaryArithmetic(const ArithmeticVariation& variation) {
    return variation.instructions.empty()
               ? absl::OkStatus()
               : absl::UnimplementedError(
                     "only a simulator's results can vary");
  }

  // After a launch that faulted, the address of the access, if the driver says.
  virtual std::optional<uint64_t> FaultAddress() { return std::nullopt; }
  // And its line, as in "heat.c:12", or "". Only a simulator knows that.
  virtual std::string FaultPlace() { return ""; }

  // A simulator checks the launches that follow, until it is given null. Any
  // other device leaves the session as it is.
  virtual void Check(checks::Session* /*session*/) {}
};

// One vendor's driver.
class Backend {
 public:
  virtual ~Backend() = default;

  // By index. Never empty.
  virtual const std::vector<pb::Device>& devices() const = 0;
  virtual absl::StatusOr<std::unique_ptr<Device>> Open(uint32_t index) = 0;

  // What the driver has allocated around an address, for anyone in this
  // process.
  virtual std::optional<DriverAllocation> FindAllocation(
      uint64_t /*address*/) const {
    return std::nullopt;
  }
};

inline void AddFact(pb::Device& device, const char* name,
                    const std::string& value) {
  pb::Device::Fact& fact = *device.add_facts();
  fact.set_name(name);
  fact.set_value(value);
}

struct BackendOptions {
  // A folder to take the driver from, in place of the system's.
  std::string driver_directory;
  // Where the other plugins are.
  std::string plugin_directory;
  // The process is a recorded program. Its faults and its streams are left
  // alone.
  bool is_guest = false;
};

// A plugin defines this function, which says why if the backend is unavailable.
// It is not a stable interface: plugins ship with the omprr that loads them.
__attribute__((visibility("default"))) absl::StatusOr<std::unique_ptr<Backend>>
CreateBackend(const BackendOptions& options) __asm__("omprr_create_backend");

}  // namespace omprr

#endif  // OMPRR_RUNTIME_DEVICE_H_
