#ifndef OMPRR_REPLAYER_PLAN_REBUILT_KERNELS_H_
#define OMPRR_REPLAYER_PLAN_REBUILT_KERNELS_H_

#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "replayer/plan/kernel_match.h"
#include "replayer/plan/module_match.h"
#include "replayer/plan/recorded_launch.h"

namespace omprr {

// The file that --image names, and which of its kernels replaces each recorded
// one.
class RebuiltKernels {
 public:
  // `names` are the pairs of --map-kernel.
  static absl::StatusOr<std::unique_ptr<RebuiltKernels>> Open(
      CaptureCode& recorded, const std::string& path,
      const std::vector<std::pair<std::string, std::string>>& names,
      int opt_level);

  ModuleCode& code() { return *code_; }

  // NotFound says why there is none.
  const absl::StatusOr<KernelMatch>& Match(const RecordedLaunch& launch,
                                           const pb::Device& device,
                                           bool must_compile);

 private:
  RebuiltKernels(CaptureCode& recorded, std::unique_ptr<ModuleCode> code)
      : recorded_(recorded), code_(std::move(code)) {}

  absl::Status AddName(const std::string& old_name,
                       const std::string& new_name);
  absl::StatusOr<KernelMatch> Find(const RecordedLaunch& launch,
                                   const pb::Device& device, bool must_compile);
  std::vector<KernelOrigin> RivalsOf(const pb::Kernel& kernel);

  CaptureCode& recorded_;
  std::unique_ptr<ModuleCode> code_;
  // From --map-kernel, by recorded kernel id.
  std::map<uint32_t, KernelMatch> named_;
  // By recorded kernel id and the device's architecture.
  std::map<std::pair<uint32_t, std::string>, absl::StatusOr<KernelMatch>>
      matches_;
};

}  // namespace omprr

#endif  // OMPRR_REPLAYER_PLAN_REBUILT_KERNELS_H_
