#ifndef OMPRR_SIM_CUDA_PTX_LAUNCH_H_
#define OMPRR_SIM_CUDA_PTX_LAUNCH_H_

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "sim/core/launch_log.h"
#include "sim/core/variation.h"
#include "sim/cuda/ptx/heap.h"
#include "sim/cuda/ptx/program.h"

namespace omprr::sim::ptx {

using Extent = std::array<uint32_t, 3>;

inline uint64_t Volume(const Extent& extent) {
  return uint64_t{extent[0]} * extent[1] * extent[2];
}

// The coordinates of element `index`, with x varying fastest.
inline Extent PositionIn(const Extent& extent, uint64_t index) {
  return {static_cast<uint32_t>(index % extent[0]),
          static_cast<uint32_t>(index / extent[0] % extent[1]),
          static_cast<uint32_t>(index / extent[0] / extent[1])};
}

struct Launch {
  const Program* program = nullptr;
  const Function* kernel = nullptr;
  Heap* heap = nullptr;
  Extent grid = {1, 1, 1};
  Extent block = {1, 1, 1};
  uint64_t dynamic_shared_bytes = 0;
  std::vector<std::byte> parameters;
  uint64_t seed = 0;
  Variation variation;
  // Null unless the launch is to be checked.
  checks::Session* checks = nullptr;
};

struct Outcome {
  // The message names the kernel, thread and instruction. The code is:
  //   kOutOfRange, kPermissionDenied   a stray access
  //   kInvalidArgument                 a misaligned access
  //   kUnimplemented                   an unknown or misused instruction
  //   kNotFound                        a call to something that is no function
  //   kResourceExhausted               a stack overflow
  //   kAborted                         a trap
  //   kFailedPrecondition              a failed CUDA assertion
  //   kDeadlineExceeded                a deadlock
  absl::Status fault;
  // Of a faulting call, or access outside shared, local and parameter memory.
  std::optional<uint64_t> fault_address;
  // As in "heat.c:12". Empty if it is not known.
  std::string fault_place;
  std::string printed;
  ApproximateInstructions approximate;
  uint64_t nanoseconds = 0;  // Simulated: about one per warp instruction.
};

// Runs a kernel to its end on the calling thread.
Outcome Execute(const Launch& launch);

}  // namespace omprr::sim::ptx

#endif  // OMPRR_SIM_CUDA_PTX_LAUNCH_H_
