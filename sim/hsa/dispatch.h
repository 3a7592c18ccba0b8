#ifndef OMPRR_SIM_HSA_DISPATCH_H_
#define OMPRR_SIM_HSA_DISPATCH_H_

#include <hsa/hsa.h>

#include <cstdint>
#include <memory>
#include <optional>
#include <string>

#include "absl/status/statusor.h"
#include "sim/core/device_memory.h"
#include "sim/core/launch_log.h"
#include "sim/core/variation.h"
#include "sim/hsa/isa/launch.h"
#include "sim/hsa/loader.h"
#include "sim/hsa/system.h"

namespace omprr::sim::hsa {

// One kernel dispatch packet, from its checks to its line in the launch log.
class Dispatch {
 public:
  struct Origin {
    int agent = 0;
    uint64_t queue_address = 0;
    uint64_t packet_index = 0;
  };

  // `packet` is in its queue, where the kernel may read it. An error has the
  // code that the queue's callback is to get.
  static absl::StatusOr<std::unique_ptr<Dispatch>> Start(
      const hsa_kernel_dispatch_packet_t& packet, const Origin& origin,
      const System& system, const Loader& loader, DeviceMemory& memory,
      const Variation& variation, checks::Session* checks);

  // Logs the launch, even one that was abandoned.
  ~Dispatch();

  Launch& launch() { return launch_; }
  const std::string& kernel_name() const { return kernel_name_; }
  uint64_t start_time() const { return start_time_; }

 private:
  Dispatch(std::string kernel_name, Launch launch, LaunchLogEntry log_entry);

  std::string kernel_name_;
  Launch launch_;
  LaunchLogEntry log_entry_;
  uint64_t start_time_ = Timestamp();
};

}  // namespace omprr::sim::hsa

#endif  // OMPRR_SIM_HSA_DISPATCH_H_
