#ifndef OMPRR_RECORDER_INTERCEPT_SPLIT_LAUNCH_H_
#define OMPRR_RECORDER_INTERCEPT_SPLIT_LAUNCH_H_

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "formats/capture/capture.pb.h"
#include "recorder/intercept/offload_runtime.h"
#include "recorder/snapshot/source.h"

namespace omprr {

// All of a call that its entry in the history depends on, but for its kernel
// and its device.
struct LaunchShape {
  int32_t teams;
  int parameter_count;
  uint64_t trip_count;
  uint64_t flags;
  std::array<uint32_t, 3> teams_in_each_dimension;
  std::array<uint32_t, 3> thread_limits;
  uint32_t dynamic_shared_bytes;

  bool operator==(const LaunchShape&) const = default;
};

// The arguments of one __tgt_target_kernel call.
struct KernelCall {
  const omp::SourceIdent* location;
  int device;
  int32_t teams;
  int32_t threads;
  void* kernel;
  omp::KernelArgs arguments;
  // The stack from here up does not change while the kernel runs.
  const void* callers_stack;

  int ParameterCount() const;
  pb::Clauses Clauses() const;
  LaunchShape Shape() const;

  // Blocks until the kernel is done, even for nowait. Returns non-zero if the
  // program is to run the host version.
  int Run(const OffloadRuntime& runtime) const;
};

// Does in separate steps what libomptarget does in one call, so that memory can
// be read between them. The kernel gets every parameter by value, so what is
// recorded is exactly what ran.
class SplitLaunch {
 public:
  SplitLaunch(const OffloadRuntime& runtime, const KernelCall& call)
      : runtime_(runtime), call_(call), maps_(call.arguments.maps()) {}

  // Maps the variables and builds the parameters. Unmap must follow, even after
  // a failure.
  absl::Status Map();
  int Run() const;
  void Unmap();

  const std::vector<LaunchParameter>& parameters() const { return parameters_; }
  const std::vector<Redirection>& redirections() const { return redirections_; }

 private:
  std::vector<uint64_t> TranslateEntries() const;
  absl::Status AddParameter(int index, uint64_t translated);
  absl::Status CopyPrivate(int index, uint64_t translated,
                           LaunchParameter& parameter);

  const OffloadRuntime& runtime_;
  const KernelCall& call_;
  omp::MapList maps_;
  std::vector<LaunchParameter> parameters_;
  std::vector<Redirection> redirections_;
};

}  // namespace omprr

#endif  // OMPRR_RECORDER_INTERCEPT_SPLIT_LAUNCH_H_
