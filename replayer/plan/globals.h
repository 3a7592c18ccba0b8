#ifndef OMPRR_REPLAYER_PLAN_GLOBALS_H_
#define OMPRR_REPLAYER_PLAN_GLOBALS_H_

// Binds the recorded globals to those of the image that runs.

#include <cstdint>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "replayer/plan/initial_state.h"
#include "replayer/plan/plan.h"
#include "replayer/plan/recorded_launch.h"

namespace omprr {

// A recorded image, and the one that takes its place.
struct ImagePair {
  const ModuleCode::Image* recorded;
  const ModuleCode::Image* code;
  // The module that `code` is from.
  ModuleCode* module;
  // Null unless that is another build.
  const InitialValues* old_values = nullptr;
  const InitialValues* new_values = nullptr;

  // The variables for which the recorded value may be the wrong one to restore.
  std::vector<std::string> Unsettled() const;
};

// The text of NEW_VARIABLE.
std::string DescribeNewVariable(const std::string& symbol);

// `image` is an index into the launch's images. FailedPrecondition says why a
// global cannot be restored.
absl::Status BindGlobals(const CaptureReader& capture,
                         const RecordedLaunch& launch, uint32_t image,
                         const ImagePair& pair, Plan& plan);

}  // namespace omprr

#endif  // OMPRR_REPLAYER_PLAN_GLOBALS_H_
