#include "replayer/run/devices.h"

#include "absl/strings/str_cat.h"
#include "base/status_macros.h"
#include "base/text.h"
#include "replayer/run/child_worker.h"
#include "runtime/backends.h"

namespace omprr {
namespace {

absl::StatusOr<std::vector<pb::Device>> Probe(std::string_view name,
                                              const PluginOptions& options) {
  pb::Order::Setup setup;
  setup.set_plugin_directory(options.directory);
  setup.set_simulate(options.simulate);
  pb::Order order;
  order.set_backend(std::string(name));
  ASSIGN_OR_RETURN(const pb::Event event, AskChild(setup, order));
  const auto& devices = event.devices().devices();
  return std::vector<pb::Device>(devices.begin(), devices.end());
}

int Likeness(const pb::Device& device, const pb::Device& recorded) {
  if (device.backend() != recorded.backend()) return 0;
  return 4 + 2 * (device.architecture() == recorded.architecture()) +
         (device.index() == recorded.index());
}

}  // namespace

const absl::StatusOr<std::vector<pb::Device>>& DeviceList::Of(
    std::string_view backend) {
  auto found = backends_.find(backend);
  if (found == backends_.end()) {
    auto devices = lister_ ? lister_(backend) : Probe(backend, options_);
    found = backends_.emplace(backend, std::move(devices)).first;
  }
  return found->second;
}

absl::StatusOr<pb::Device> DeviceList::Select(const DeviceSelector& selector,
                                              const pb::Device& recorded) {
  const pb::Device* best = nullptr;
  int best_rank = 0;
  std::string causes;
  for (const std::string_view backend : kBackends) {
    if (!selector.Allows(backend)) continue;
    const absl::StatusOr<std::vector<pb::Device>>& devices = Of(backend);
    if (!devices.ok()) {
      absl::StrAppend(&causes, "; ", backend, ": ", devices.status().message());
      continue;
    }
    absl::StrAppend(&causes, "; ", backend, " has ",
                    Counted(devices->size(), "device"));
    for (const pb::Device& device : *devices) {
      const std::optional<int> rank = selector.Rank(device);
      if (!rank.has_value()) continue;
      if (best == nullptr || *rank < best_rank ||
          (*rank == best_rank && device.has_offload_index() &&
           Likeness(device, recorded) > Likeness(*best, recorded))) {
        best = &device;
        best_rank = *rank;
      }
    }
  }
  if (best != nullptr) return *best;
  return absl::UnavailableError(
      absl::StrCat("no device matches '", selector.text(), "'", causes,
                   ". `omprr devices` lists this machine's"));
}

absl::StatusOr<pb::Device> DeviceList::Like(const pb::Device& recorded) {
  const absl::StatusOr<std::vector<pb::Device>>& devices =
      Of(recorded.backend());
  if (!devices.ok()) {
    return absl::UnavailableError(absl::StrCat(
        "no device of the recorded kind; ", recorded.backend(), ": ",
        devices.status().message(), ". Choose another with --device",
        options_.simulate || !TraitsOf(recorded.backend()).has_simulator
            ? ""
            : ", or add --simulate"));
  }
  const pb::Device* best = &devices->front();
  for (const pb::Device& device : *devices) {
    if (Likeness(device, recorded) > Likeness(*best, recorded)) best = &device;
  }
  return *best;
}

}  // namespace omprr
