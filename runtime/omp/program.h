#ifndef OMPRR_RUNTIME_OMP_PROGRAM_H_
#define OMPRR_RUNTIME_OMP_PROGRAM_H_

#include <chrono>
#include <cstdint>
#include <memory>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "formats/capture.pb.h"
#include "runtime/device.h"

namespace omprr::omp {

// A launch as the program asked for it.
struct Invocation {
  std::string symbol;
  uint32_t abi_version = 0;
  std::vector<uint64_t> parameters;
  const pb::ThreadState* thread_state = nullptr;
};

// An OpenMP image on a device. It does what libomptarget would do around the
// driver, in the same way for every backend.
class Program {
 public:
  static absl::StatusOr<std::unique_ptr<Program>> Load(Device& device,
                                                       std::string_view image);

  Module& module() { return *module_; }

  absl::StatusOr<std::chrono::nanoseconds> Run(const Invocation& invocation);

 private:
  Program() = default;

  std::unique_ptr<Module> module_;
};

}  // namespace omprr::omp

#endif  // OMPRR_RUNTIME_OMP_PROGRAM_H_
