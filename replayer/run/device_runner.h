#ifndef OMPRR_REPLAYER_RUN_DEVICE_RUNNER_H_
#define OMPRR_REPLAYER_RUN_DEVICE_RUNNER_H_

#include <functional>
#include <map>
#include <memory>
#include <utility>

#include "absl/status/statusor.h"
#include "replayer/plan/planner.h"
#include "replayer/replay.pb.h"
#include "runtime/device.h"
#include "runtime/omp/program.h"

namespace omprr {

// Gives libomp the settings that it had in the recorded process. Those for
// tools, messages and affinity are the user's if `keep_tools`, and else unset.
void AdoptEnvironment(const pb::Process& process, bool keep_tools);

// Carries out requests in the process that holds the device.
class DeviceRunner {
 public:
  // Hears of each step, and gets the chunks that the request asks for.
  using Listener = std::function<absl::Status(const pb::Event&)>;
  // Hears of each image once its constructors have run.
  using LoadListener = std::function<void(Module&, const ImageLayout&)>;

  DeviceRunner(CaptureReader& capture, Planner& planner,
               const pb::Device& description, Device& device,
               LoadListener on_load = nullptr)
      : capture_(capture),
        planner_(planner),
        description_(description),
        device_(device),
        on_load_(std::move(on_load)) {}

  absl::StatusOr<pb::Run> Run(const pb::Request& request,
                              const Listener& listener);

 private:
  absl::StatusOr<omp::Program*> Load(const LaunchPlan::Image& image,
                                     const pb::Device* like_device);

  CaptureReader& capture_;
  Planner& planner_;
  const pb::Device& description_;
  Device& device_;
  LoadListener on_load_;
  std::map<std::pair<const ModuleCode::Image*, const pb::Device*>,
           std::unique_ptr<omp::Program>>
      programs_;
};

}  // namespace omprr

#endif  // OMPRR_REPLAYER_RUN_DEVICE_RUNNER_H_
