#include "replayer/machine.h"

#include "base/status_macros.h"
#include "replayer/run/child_worker.h"
#include "replayer/run/lane.h"
#include "runtime/backends.h"

namespace omprr {

Machine::Machine(const CaptureReader& capture, const PluginOptions& plugins,
                 bool in_process)
    : capture_(capture),
      plugins_(plugins),
      in_process_(in_process),
      own_backends_(plugins),
      devices_(plugins,
               in_process
                   ? DeviceList::Lister([this](std::string_view backend) {
                       return own_backends_.DevicesOf(backend);
                     })
                   : nullptr),
      simulators_({.directory = plugins.directory, .simulate = true}) {}

pb::Order::Setup Machine::SetupFor(const pb::Device& device) const {
  pb::Order::Setup setup;
  setup.set_plugin_directory(plugins_.directory);
  setup.set_simulate(plugins_.simulate || device.simulated());
  *setup.mutable_device() = device;
  *setup.mutable_process() = capture_.process();
  setup.set_capture_path(capture_.path());
  return setup;
}

Worker& Machine::WorkerFor(const pb::Device& device) {
  if (Lane* lane = Lane::Current())
    return lane->WorkerFor(SetupFor(device), capture_.fd());
  std::unique_ptr<Worker>& worker = workers_[DeviceLabel(device)];
  if (worker == nullptr) {
    // Only the device that was asked for belongs in this process.
    worker =
        in_process_ && workers_.size() == 1
            ? NewInProcessWorker(SetupFor(device), capture_.fd(), own_backends_)
            : NewChildWorker(SetupFor(device), capture_.fd());
  }
  return *worker;
}

std::vector<pb::Device> Machine::StandIns(const RecordedLaunch& launch,
                                          const pb::Device& device) {
  std::vector<pb::Device> found;
  const auto add = [&](DeviceList& list, const pb::Device& like) {
    if (like.backend() == device.backend()) return;
    if (absl::StatusOr<pb::Device> one = list.Like(like); one.ok())
      found.push_back(*std::move(one));
  };
  add(launch.device->simulated() ? simulators() : devices_, *launch.device);
  for (const BackendTraits& backend : kBackendTable) {
    if (!backend.is_cpu || backend.name == launch.device->backend()) continue;
    pb::Device cpu;
    cpu.set_backend(std::string(backend.name));
    add(devices_, cpu);
  }
  return found;
}

absl::StatusOr<pb::InitialState> Machine::Load(const pb::Code& code,
                                               const pb::Device& device) {
  pb::Order order;
  *order.mutable_probe() = code;
  ASSIGN_OR_RETURN(pb::Event event, AskChild(SetupFor(device), order));
  return std::move(*event.mutable_initial_state());
}

}  // namespace omprr
