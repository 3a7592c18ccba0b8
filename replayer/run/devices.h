#ifndef OMPRR_REPLAYER_RUN_DEVICES_H_
#define OMPRR_REPLAYER_RUN_DEVICES_H_

#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "formats/capture/capture.pb.h"
#include "runtime/device_selector.h"
#include "runtime/plugin_loader.h"

namespace omprr {

// This machine's devices. Each backend is asked once, in a child process, so
// that a driver that crashes or hangs does not take omprr with it.
class DeviceList {
 public:
  using Lister =
      std::function<absl::StatusOr<std::vector<pb::Device>>(std::string_view)>;

  // `lister`, if given, is asked in place of a child.
  explicit DeviceList(PluginOptions options, Lister lister = nullptr)
      : options_(std::move(options)), lister_(std::move(lister)) {}

  // Or why the backend is unavailable.
  const absl::StatusOr<std::vector<pb::Device>>& Of(std::string_view backend);

  // The selector's first choice. Unavailable says why there is none. offload
  // has both vendors' GPUs, so there the one most like `recorded` comes first.
  absl::StatusOr<pb::Device> Select(
      const DeviceSelector& selector,
      const pb::Device& recorded = pb::Device::default_instance());

  // One of the same kind, and of the same architecture if there is one. It is
  // never under liboffload.
  absl::StatusOr<pb::Device> Like(const pb::Device& recorded);

 private:
  PluginOptions options_;
  Lister lister_;
  std::map<std::string, absl::StatusOr<std::vector<pb::Device>>, std::less<>>
      backends_;
};

}  // namespace omprr

#endif  // OMPRR_REPLAYER_RUN_DEVICES_H_
