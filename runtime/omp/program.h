#ifndef OMPRR_RUNTIME_OMP_PROGRAM_H_
#define OMPRR_RUNTIME_OMP_PROGRAM_H_

#include <chrono>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "formats/capture/capture.pb.h"
#include "formats/image/image_layout.h"
#include "runtime/device.h"
#include "runtime/omp/geometry.h"

namespace omprr::omp {

// A launch as the program asked for it.
struct Invocation {
  std::string symbol;
  uint32_t abi_version = 0;
  pb::Clauses clauses;
  std::vector<uint64_t> parameters;
  const pb::ThreadState* thread_state = nullptr;
};

struct Execution {
  std::chrono::nanoseconds elapsed;
  std::optional<pb::Geometry> geometry;  // On a GPU.
};

// An OpenMP image on a device. It does what libomptarget would do around the
// driver, in the same way for every backend.
class Program {
 public:
  struct Source {
    std::string_view bytes;
    const ImageLayout* layout;  // Must outlive the program.
    // What the kernels are to take the device for. With the recorded one, they
    // get the recorded geometry.
    pb::Device device;
    Settings settings;
    // For its indirect functions. May be null.
    const pb::Module* module = nullptr;
  };

  // Also runs the image's constructors.
  static absl::StatusOr<std::unique_ptr<Program>> Load(Device& device,
                                                       Source source);

  Module& module() { return *module_; }

  // From each indirect function's recorded host address to its address here.
  absl::StatusOr<std::map<uint64_t, uint64_t>> IndirectFunctions();

  absl::StatusOr<Execution> Run(const Invocation& invocation);

 private:
  using Buffers = std::vector<std::unique_ptr<Buffer>>;

  Program(Device& device, Source source)
      : device_(device), source_(std::move(source)) {}

  // Does nothing if the image has no such variable.
  absl::Status WriteVariable(const std::string& name, std::string_view bytes);
  absl::StatusOr<uint64_t> Upload(std::string_view bytes, Buffers& owner);
  absl::StatusOr<uint64_t> Reserve(uint64_t size, Buffers& owner);
  absl::Status WriteDeviceEnvironment();
  absl::Status CreateHeap();
  absl::Status RunConstructors();
  absl::StatusOr<uint64_t> CreateLaunchEnvironment(
      const KernelEnvironment& kernel, const pb::Clauses& clauses,
      const KernelLaunch& launch, Buffers& owner);

  Device& device_;
  Source source_;
  std::string exported_;
  std::unique_ptr<Module> module_;
  Buffers buffers_;
  // The heap's cursor as the constructors left it. Empty if there is no heap.
  std::string heap_state_;
  uint64_t heap_address_ = 0;
};

}  // namespace omprr::omp

#endif  // OMPRR_RUNTIME_OMP_PROGRAM_H_
