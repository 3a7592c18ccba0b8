#ifndef OMPRR_SIM_CORE_SETTINGS_H_
#define OMPRR_SIM_CORE_SETTINGS_H_

#include <cstdint>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"

namespace omprr::sim {

// The OMPRR_SIM_* environment variables. They are a public interface:
// docs/reference/simulator-cuda.md describes each.
struct Settings {
  static constexpr int kMaxDevices = 16;

  // `backend` is "CUDA" or "HSA". A malformed value is an error that names the
  // variable; an empty one counts as unset.
  static absl::StatusOr<Settings> FromEnvironment(std::string_view backend);

  uint64_t seed = 0;                           // OMPRR_SIM_SEED
  std::string log_path;                        // OMPRR_SIM_LOG
  std::string traffic_path;                    // OMPRR_SIM_TRAFFIC
  bool refuse_addresses = false;               // OMPRR_SIM_REFUSE_ADDRESSES
  bool is_unhelpful = false;                   // OMPRR_SIM_UNHELPFUL
  bool host_access = false;                    // OMPRR_SIM_CUDA_HOST_ACCESS
  bool eager_streams = false;                  // OMPRR_SIM_EAGER_STREAMS
  uint64_t memory_limit = uint64_t{16} << 30;  // OMPRR_SIM_MEMORY_LIMIT
  std::string failures;                        // OMPRR_SIM_FAIL
  int device_count = 1;                        // OMPRR_SIM_<backend>_DEVICES
  std::string architecture;                    // OMPRR_SIM_<backend>_ARCH
};

}  // namespace omprr::sim

#endif  // OMPRR_SIM_CORE_SETTINGS_H_
