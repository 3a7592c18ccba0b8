#ifndef OMPRR_REPLAYER_RUN_DEVICE_RUNNER_H_
#define OMPRR_REPLAYER_RUN_DEVICE_RUNNER_H_

#include <functional>
#include <map>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "replayer/run/chunk_source.h"
#include "replayer/run/loaded_code.h"
#include "replayer/run/placement.h"
#include "replayer/run/run.pb.h"
#include "runtime/device.h"

namespace omprr {

// Carries out plans in the process that holds the device.
class DeviceRunner {
 public:
  // Hears of each step, and gets the chunks that the request asks for.
  using Listener = std::function<absl::Status(const pb::Event&)>;
  // Hears of each image once its constructors have run.
  using LoadListener = std::function<void(LoadedCode&)>;

  // `capture` is the open file. Each argument must outlive the runner.
  DeviceRunner(const pb::Order::Setup& setup, int capture, Device& device,
               LoadListener on_load = nullptr);

  // Does the part of Run that comes before the launch's memory.
  absl::StatusOr<std::vector<LoadedCode*>> LoadAll(
      const pb::Plan& plan,
      const std::vector<std::shared_ptr<const pb::Code>>& code);

  // Returns the last event. `code` is as the plan's images.
  absl::StatusOr<pb::Event> Run(
      const pb::Order::Job& job,
      const std::vector<std::shared_ptr<const pb::Code>>& code,
      const Listener& listener);

  absl::StatusOr<pb::InitialState> Probe(const pb::Code& code);

 private:
  absl::StatusOr<LoadedCode*> Load(const std::shared_ptr<const pb::Code>& code,
                                   const pb::Plan& plan);

  const pb::Order::Setup& setup_;
  ChunkSource chunks_;
  Device& device_;
  LoadListener on_load_;
  // By the code's id, and the device that it takes this one for.
  std::map<std::pair<uint32_t, std::string>, std::unique_ptr<LoadedCode>>
      loaded_;
  GpuSurveyor surveyor_;
  // The last run's memory, if the device can tell what is in it.
  Placement::Shelf shelf_;
};

}  // namespace omprr

#endif  // OMPRR_REPLAYER_RUN_DEVICE_RUNNER_H_
