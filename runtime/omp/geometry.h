#ifndef OMPRR_RUNTIME_OMP_GEOMETRY_H_
#define OMPRR_RUNTIME_OMP_GEOMETRY_H_

// How libomptarget 19 to 23 choose the blocks and threads of a launch on a GPU.

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "formats/capture/capture.pb.h"
#include "formats/image/image_layout.h"

namespace omprr::omp {

// libomptarget's environment variables. 0 means that one is not set.
struct Settings {
  // From NAME=value assignments.
  static Settings Read(const std::vector<std::string>& environment);

  uint32_t num_teams = 0;
  uint32_t teams_thread_limit = 0;
  uint32_t min_threads_for_low_trip_count = 32;
  bool reuse_blocks = true;
  uint32_t teams_per_compute_unit = 4;
  uint32_t shared_memory_size = 0;
  uint32_t debug_kind = 0;
  uint64_t stack_size = 0;
  uint64_t heap_size = 0;
};

// What an image says of a kernel, mostly in <kernel>_kernel_environment.
struct KernelEnvironment {
  enum class Mode : uint8_t {
    kBare = 0,
    kGeneric = 1,
    kSpmd = 2,
    kGenericSpmd = 3,
    kNoLoop = 6,
    // Only amdclang has these.
    kBigJumpLoop = 7,
    kCrossTeamReduction = 8
  };

  // A kernel without one is bare. With an ABI version of 0, the image's holds.
  static KernelEnvironment Of(const ImageLayout& image, std::string_view kernel,
                              uint32_t abi_version = 0);

  Mode mode = Mode::kBare;
  int32_t min_threads = 0;
  int32_t max_threads = 0;
  int32_t reduction_data_size = 0;
  // Until LLVM 22. From 23 the buffer has a slot for each block.
  int32_t reduction_buffer_length = 0;
  bool is_from_llvm_23 = false;
  // AMD's fork of LLVM, whose runtime has rules of its own.
  bool is_from_amdclang = false;
  uint64_t static_shared_bytes = 0;
};

// How far ChooseGeometry gives what the kernel's own runtime would.
enum class Certainty : uint8_t {
  // It is the same, or the kernel's results cannot depend on it.
  kCertain,
  // It is one that the kernel can run with, but may change a sum's order.
  kValid,
  kUnknown
};
Certainty GeometryCertainty(const KernelEnvironment& kernel,
                            const pb::Clauses& clauses);

// `device` has limits. `max_threads` is what the kernel's registers allow.
pb::Geometry ChooseGeometry(const KernelEnvironment& kernel,
                            const pb::Clauses& clauses,
                            const pb::Device& device, const Settings& settings,
                            uint32_t max_threads = UINT32_MAX);

}  // namespace omprr::omp

#endif  // OMPRR_RUNTIME_OMP_GEOMETRY_H_
