#ifndef OMPRR_SIM_CUDA_PTX_GRID_H_
#define OMPRR_SIM_CUDA_PTX_GRID_H_

#include <cstddef>
#include <cstdint>
#include <deque>
#include <memory>
#include <span>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "absl/status/status.h"
#include "sim/core/device_memory.h"
#include "sim/cuda/ptx/launch.h"
#include "sim/cuda/ptx/warp.h"

namespace omprr::sim::ptx {

// What all the threads of a running launch share. Nothing carries over from one
// launch to the next, so a launch behaves the same when it is replayed alone.
class Grid {
 public:
  explicit Grid(const Launch& launch);

  Outcome Run() &&;

  const Launch& launch() const { return launch_; }
  MemoryPort& port() { return port_; }
  // Null unless the launch is checked.
  Checker* checker() { return checker_.get(); }
  std::span<std::byte> parameters() { return parameters_; }

  uint64_t clock() const { return outcome_.nanoseconds; }
  void AdvanceClock(uint64_t ticks) { outcome_.nanoseconds += ticks; }

  Frame* AcquireFrame(const Function& function);
  void ReleaseFrame(Frame* frame);

  void Print(std::string_view text) { outcome_.printed += text; }
  // Lists the instruction, and says how its results are to vary.
  Direction NoteApproximate(std::string_view name);
  // Call before Fail.
  void NoteFaultAddress(uint64_t address) {
    if (!failed()) outcome_.fault_address = address;
  }
  void Fail(std::string_view place, std::string line,
            const absl::Status& fault);
  bool failed() const { return !outcome_.fault.ok(); }

 private:
  const Launch& launch_;
  MemoryPort port_;
  std::unique_ptr<Checker> checker_;
  std::vector<std::byte> parameters_;
  std::deque<Frame> frames_;
  std::vector<std::vector<Frame*>> spare_frames_;  // By function.
  // By the address of a name, which lasts as long as the program.
  std::unordered_map<const char*, Direction> directions_;
  Outcome outcome_;
};

}  // namespace omprr::sim::ptx

#endif  // OMPRR_SIM_CUDA_PTX_GRID_H_
