#ifndef OMPRR_RUNTIME_OMP_GEOMETRY_H_
#define OMPRR_RUNTIME_OMP_GEOMETRY_H_

// How libomptarget 19 to 22 choose the blocks and threads of a launch on a GPU.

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

// The start of <kernel>_kernel_environment, which the optimiser fills in.
struct KernelEnvironment {
  enum class Mode : uint8_t {
    kBare = 0,
    kGeneric = 1,
    kSpmd = 2,
    kGenericSpmd = 3,
    kNoLoop = 6
  };

  // A kernel without one is bare.
  static KernelEnvironment Of(const ImageLayout& image,
                              std::string_view kernel);

  uint8_t uses_state_machine = 0;
  uint8_t may_nest = 0;
  Mode mode = Mode::kBare;
  int32_t min_threads = 0;
  int32_t max_threads = 0;
  int32_t min_teams = 0;
  int32_t max_teams = 0;
  int32_t reduction_data_size = 0;
  int32_t reduction_buffer_length = 0;
};

// `device` has limits. `max_threads` is what the kernel's registers allow.
pb::Geometry ChooseGeometry(const KernelEnvironment& kernel,
                            const pb::Clauses& clauses,
                            const pb::Device& device, const Settings& settings,
                            uint32_t max_threads = UINT32_MAX);

}  // namespace omprr::omp

#endif  // OMPRR_RUNTIME_OMP_GEOMETRY_H_
