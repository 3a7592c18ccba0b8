#ifndef OMPRR_REPLAYER_MACHINE_H_
#define OMPRR_REPLAYER_MACHINE_H_

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "formats/capture/capture_reader.h"
#include "replayer/plan/planner.h"
#include "replayer/run/devices.h"
#include "replayer/run/in_process_worker.h"

namespace omprr {

// This machine's devices, and a worker for each that a capture is run on.
class Machine : public ImageProbe {
 public:
  Machine(const CaptureReader& capture, const PluginOptions& plugins,
          bool in_process);

  DeviceList& devices() { return devices_; }
  // Whether or not --simulate was given.
  DeviceList& simulators() {
    return plugins_.simulate && !in_process_ ? devices_ : simulators_;
  }

  // On a thread that has a Lane, one of that lane's.
  Worker& WorkerFor(const pb::Device& device);
  void ReleaseWorkers() {
    for (auto& [label, worker] : workers_) worker->Release();
  }

  std::vector<pb::Device> StandIns(const RecordedLaunch& launch,
                                   const pb::Device& device) override;
  absl::StatusOr<pb::InitialState> Load(const pb::Code& code,
                                        const pb::Device& device) override;

 private:
  pb::Order::Setup SetupFor(const pb::Device& device) const;

  const CaptureReader& capture_;
  PluginOptions plugins_;
  bool in_process_;
  LoadedBackends own_backends_;
  DeviceList devices_;
  DeviceList simulators_;
  // By the device's label.
  std::map<std::string, std::unique_ptr<Worker>> workers_;
};

}  // namespace omprr

#endif  // OMPRR_REPLAYER_MACHINE_H_
